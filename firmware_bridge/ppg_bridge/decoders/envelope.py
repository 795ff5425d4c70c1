"""Packets within a run of bytes, for links that carry packets.

Sessions and recordings deal in bytes. So the host wraps each such packet as it comes: a mark, the
packet's kind, its length in four bytes, and the packet. No device sends this.
"""

import struct
from collections.abc import Iterator
from enum import IntEnum

LONGEST_PACKET = 1 << 19

_MARK = b"\xa5\x5a\xfePPG"
_HEADER = struct.Struct(f"<{len(_MARK)}sBI")


class Kind(IntEnum):
    POLAR_CONTROL = 1
    POLAR_DATA = 2
    SAMPLES = 3


def wrapped(kind: Kind, packet: bytes) -> bytes:
    return _HEADER.pack(_MARK, kind, len(packet)) + packet


class Unwrapper:
    def __init__(self) -> None:
        self._unread = b""

    def packets(self, data: bytes) -> Iterator[tuple[int, bytes]]:
        """Each one's kind and bytes."""
        data, at = self._unread + data, 0
        while (start := data.find(_MARK, at)) >= 0 and len(data) >= start + _HEADER.size:
            _, kind, length = _HEADER.unpack_from(data, start)
            end = start + _HEADER.size + length
            if length > LONGEST_PACKET:
                at = start + 1
            elif end > len(data):
                break
            else:
                yield kind, data[start + _HEADER.size : end]
                at = end
        self._unread = data[start if start >= 0 else max(at, len(data) - len(_MARK) + 1) :]
