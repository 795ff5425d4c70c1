"""Framing for the protocols that mark a frame's first byte by its top bit, and have no checksum."""

import re
from abc import ABC, abstractmethod

from ppg_bridge.decoders.sample import Sample, lost_frames


class MarkedDecoder(ABC):
    frame: re.Pattern[bytes]
    frame_bytes: int
    """Of a frame that holds a sample, which is the longest kind."""

    def __init__(self) -> None:
        self._unread = b""
        self._skipped: int | None = None  # bytes since the last frame; None before the first

    @abstractmethod
    def parse(self, frame: bytes) -> Sample | None: ...

    def feed(self, data: bytes) -> list[Sample]:
        data, samples, end = self._unread + data, [], 0
        for match in self.frame.finditer(data):
            if self._skipped is not None:
                samples += lost_frames(self._skipped + match.start() - end, self.frame_bytes)
            self._skipped, end = 0, match.end()
            if sample := self.parse(match[0]):
                samples.append(sample)
        kept = max(end, len(data) - self.frame_bytes + 1)
        if self._skipped is not None:
            self._skipped += kept - end
        self._unread = data[kept:]
        return samples
