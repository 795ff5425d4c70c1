"""The machine's processor, and a Raspberry Pi's model, temperature and throttling."""

import platform
import re
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ppg_benchmark import tools
from ppg_sdk import PpgError

_THROTTLING = {0: "under-voltage", 1: "frequency capped", 2: "throttled", 3: "temperature limit"}
_EARLIER = 16  # the same flags, this many bits up
_SAMPLE_EVERY_S = 0.5  # the kernel clears those every 2 s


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


def _throttling_flags(root: Path) -> int | None:
    text = _text(root, "sys/devices/platform/soc/soc:firmware/get_throttled")
    if not text and shutil.which("vcgencmd"):
        with suppress(PpgError):
            text = tools.output("vcgencmd", "get_throttled").decode().partition("=")[2]
    try:
        return int(text, 16)
    except ValueError:
        return None


@contextmanager
def sampling_throttling(root: Path = Path("/")) -> Iterator[list[int | None]]:
    """Gives a list that fills with the board's flags, for `throttling` to describe."""
    samples, done = [_throttling_flags(root)], threading.Event()

    def sample() -> None:
        while not done.wait(_SAMPLE_EVERY_S):
            samples.append(_throttling_flags(root))

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield samples
    finally:
        done.set()
        thread.join()


def throttling(samples: list[int | None]) -> str:
    known = [flags for flags in samples if flags is not None]
    if not known:
        return "unknown"
    found = []
    for bit, name in _THROTTLING.items():
        if count := sum(flags >> bit & 1 for flags in known):
            found.append(f"{name} in {count} of {len(known)} samples")
        elif any(flags >> (bit + _EARLIER) & 1 for flags in known):
            found.append(f"{name} between samples or before the run")
    return ", ".join(found) or "none"
