"""A 64-bit Arm Python with both runtimes and this SDK, to run under QEMU.

It is Debian 12, as Raspberry Pi OS is, with the wheels that pip would install there.
"""

import os
import shutil
import sys
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory

import nanobind

import ppg_command
import ppg_sdk
from ppg_benchmark import tools

TOOLS = {
    "aarch64-linux-gnu-g++": "g++-aarch64-linux-gnu",
    "qemu-aarch64": "qemu-user",
    "mmdebstrap": "mmdebstrap",
    "cc": "gcc",
    "cmake": "cmake",
    "make": "make",
}
_DEBIAN_PACKAGES = "python3.11-minimal,libpython3.11-stdlib,libpython3.11-dev,libstdc++6"
_WHEELS = "numpy", "onnxruntime", "ai-edge-litert"
_PLATFORMS = [f"--platform=manylinux_2_{minor}_aarch64" for minor in range(17, 37)]
# The runtimes choose their kernels from this, and QEMU would show them the host's.
_CPU_INFO = """\
processor\t: 0
Features\t: fp asimd evtstrm crc32 cpuid
CPU implementer\t: 0x41
CPU architecture: 8
CPU variant\t: 0x0
CPU part\t: 0xd08
CPU revision\t: 3

"""


def _download(root: Path) -> None:
    ppg_command.note(f"Downloading Arm packages from Debian and PyPI, once, into {root}.")
    root.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=root.parent) as name:
        new = Path(name) / "root"
        tools.output(
            *["mmdebstrap", "--mode=chrootless", "--variant=extract", "--arch=arm64"],
            *[f"--include={_DEBIAN_PACKAGES}", "bookworm", new],
        )
        tools.output(
            *[sys.executable, "-m", "pip", "install", "--target", new / "wheels", *_PLATFORMS],
            *["--python-version=3.11", "--only-binary=:all:", "--no-compile", *_WHEELS],
        )
        shutil.rmtree(new / "dev")  # so that the host's devices are used
        (new / "proc").mkdir(exist_ok=True)
        (new / "proc" / "cpuinfo").write_text(_CPU_INFO)
        cpus = new / "sys/devices/system/cpu"
        cpus.mkdir(parents=True)
        for list_name in "possible", "present", "online":
            (cpus / list_name).write_text("0\n")
        new.rename(root)


class ArmSystem:
    def __init__(self, scratch: Path) -> None:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        self._root, self._scratch = cache / "ppg-sdk" / "bookworm-arm64", scratch
        if not self._root.exists():
            _download(self._root)
        self._build_sdk()
        self._build_counter()
        self.counter_file = scratch / "counter"
        self.counter_file.write_bytes(bytes(8))

    @property
    def versions(self) -> dict[str, str]:
        found = {d.name: d.version for d in distributions(path=[str(self._root / "wheels")])}
        return {name: found[name] for name in _WHEELS}

    def _build_sdk(self) -> None:
        package, build = self._scratch / "ppg_sdk", self._scratch / "build"
        native = shutil.ignore_patterns("*.so", "c", "__pycache__")
        shutil.copytree(Path(ppg_sdk.__file__).parent, package, ignore=native)
        tools.output(
            *["cmake", "-S", tools.C_SOURCES, "-B", build, "-DCMAKE_POSITION_INDEPENDENT_CODE=ON"],
            *["--toolchain", tools.C_SOURCES / "cmake" / "aarch64.cmake"],
        )
        tools.output("cmake", "--build", build)
        core, headers = tools.C_SOURCES / "sdk" / "core", self._root / "usr" / "include"
        binder = Path(nanobind.include_dir()).parent
        folders = core / "include", binder / "include", binder / "ext/robin_map/include"
        tools.output(
            *["aarch64-linux-gnu-g++", "-std=c++17", "-O2", "-DNDEBUG", "-shared", "-fPIC"],
            *["-fvisibility=hidden", "-fno-strict-aliasing", "-idirafter", headers],
            *(f"-I{folder}" for folder in (*folders, headers / "python3.11")),
            *[core / "python" / "binding.cpp", binder / "src" / "nb_combined.cpp"],
            *[build / "libppg.a", "-o", package / "_core.so"],
        )

    def _build_counter(self) -> None:
        major = int(tools.version("qemu-aarch64").partition(".")[0])
        tools.output(
            *["cc", "-O2", "-shared", "-fPIC", f"-DPLUGIN_VERSION={1 if major < 9 else 2}"],
            *[Path(__file__).with_name("count_instructions.c"), "-o", self._scratch / "counter.so"],
        )

    def python(self, *arguments: object) -> bytes:
        plugin = f"{self._scratch / 'counter.so'},counter={self.counter_file}"
        return tools.output(
            *["qemu-aarch64", "-cpu", "cortex-a72", "-L", self._root, "-plugin", plugin],
            *[self._root / "usr/bin/python3.11", "-sP", *arguments],
            PYTHONPATH=os.pathsep.join(map(str, [self._scratch, self._root / "wheels"])),
            PYTHONHOME=str(self._root / "usr"),
            PYTHONHASHSEED="0",
        )
