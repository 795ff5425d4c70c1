"""A bundle's TFLite network as C source, for a board with no files."""

from pathlib import Path

from ppg_sdk import bundle

_NAME = "ppg_network"
_BYTES_A_LINE = 16

_HEADER = """\
/* The int8 network of ppg-sdk, for TFLite Micro. Written by `ppg-export c-array`. */
#ifndef PPG_NETWORK_H
#define PPG_NETWORK_H

#define PPG_NETWORK_BYTES {size}

#ifdef __cplusplus
extern "C" {{
#endif
extern const unsigned char ppg_network[PPG_NETWORK_BYTES];
#ifdef __cplusplus
}}
#endif

#endif
"""

_SOURCE = """\
#include "ppg_network.h"

/* The runtime reads the weights in place. */
__attribute__((aligned(16))) const unsigned char ppg_network[PPG_NETWORK_BYTES] = {{
{lines}}};
"""


def write(model: Path | None, folder: Path) -> None:
    _, network = bundle.read(model, "tflite")
    lines = "".join(
        "    " + " ".join(f"{byte}," for byte in network[first : first + _BYTES_A_LINE]) + "\n"
        for first in range(0, len(network), _BYTES_A_LINE)
    )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{_NAME}.h").write_text(_HEADER.format(size=len(network)))
    (folder / f"{_NAME}.c").write_text(_SOURCE.format(lines=lines))
