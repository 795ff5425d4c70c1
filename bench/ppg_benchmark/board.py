"""The machine's processor, and a Raspberry Pi's model, temperature and throttling."""

import platform
import re
import shutil
from contextlib import suppress
from pathlib import Path

from ppg_benchmark import tools
from ppg_sdk import PpgError

_THROTTLING = {0: "under-voltage", 1: "frequency capped", 2: "throttled", 3: "temperature limit"}
_SINCE_BOOT = 16  # the same flags, this many bits up


def _text(root: Path, name: str) -> str:
    try:
        return (root / name).read_text(errors="replace").strip("\0\n ")
    except OSError:
        return ""


def processor(root: Path = Path("/")) -> str:
    named = re.search(r"^model name\s*:\s*(.+)", _text(root, "proc/cpuinfo"), re.MULTILINE)
    return f"{named[1]}, {platform.machine()}" if named else platform.platform()


def raspberry_pi(root: Path = Path("/")) -> str | None:
    model = _text(root, "proc/device-tree/model")
    return model if model.startswith("Raspberry Pi") else None


def temperature(root: Path = Path("/")) -> str:
    millidegrees = _text(root, "sys/class/thermal/thermal_zone0/temp")
    return f"{int(millidegrees) / 1000:.0f} C" if millidegrees.isdigit() else "unknown"


def throttling(root: Path = Path("/")) -> str:
    text = _text(root, "sys/devices/platform/soc/soc:firmware/get_throttled")
    if not text and shutil.which("vcgencmd"):
        with suppress(PpgError):
            text = tools.output("vcgencmd", "get_throttled").decode().partition("=")[2]
    try:
        flags = int(text, 16)
    except ValueError:
        return "unknown"
    found = []
    for bit, name in _THROTTLING.items():
        if flags & (1 << bit):
            found.append(f"{name} now")
        elif flags & (1 << (bit + _SINCE_BOOT)):
            found.append(f"{name} since boot")
    return ", ".join(found) or "none"
