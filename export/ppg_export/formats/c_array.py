"""A bundle's TFLite networks as C source, for a board with no files."""

from pathlib import Path

from ppg_sdk import bundle

_FILE_STEM = "ppg_network"
_ARRAY_NAMES = {
    "trunk": "ppg_trunk",
    "heads": "ppg_heads",
    "tracker": "ppg_rate_tracker",
    "student": "ppg_network",
}
_BYTES_A_LINE = 16

_HEADER = """\
/* The int8 networks of ppg-sdk, for TFLite Micro. Written by `ppg-export c-array`. */
#ifndef PPG_NETWORK_H
#define PPG_NETWORK_H

#ifdef __cplusplus
extern "C" {{
#endif
{declarations}
#ifdef __cplusplus
}}
#endif

#endif
"""
_DECLARATION = """
#define {size_name} {size}
extern const unsigned char {name}[{size_name}];
"""
_SOURCE = """\
/* The runtime reads the weights in place, so they are aligned. */
#include "ppg_network.h"
"""
_ARRAY = """
__attribute__((aligned(16))) const unsigned char {name}[{size_name}] = {{
{lines}}};
"""


def write(model: Path | None, folder: Path) -> None:
    files, declarations, source = bundle.read(model, "tflite"), "", _SOURCE
    for graph, network in files.by_name.items():
        name = _ARRAY_NAMES[graph]
        lines = "".join(
            "    " + " ".join(f"{byte}," for byte in network[first : first + _BYTES_A_LINE]) + "\n"
            for first in range(0, len(network), _BYTES_A_LINE)
        )
        size_name = f"{name.upper()}_BYTES"
        declarations += _DECLARATION.format(name=name, size_name=size_name, size=len(network))
        source += _ARRAY.format(name=name, size_name=size_name, lines=lines)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{_FILE_STEM}.h").write_text(_HEADER.format(declarations=declarations))
    (folder / f"{_FILE_STEM}.c").write_text(source)
