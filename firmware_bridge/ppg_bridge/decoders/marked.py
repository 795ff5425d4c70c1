"""Framing for the protocols that mark a frame's first byte by its top bit, and have no checksum."""

import re
from abc import ABC, abstractmethod
from typing import ClassVar

from ppg_bridge.decoders.sample import Sample, lost_frames


class MarkedDecoder(ABC):
    frame: ClassVar[re.Pattern[bytes]]
    """Matches a whole frame of any kind."""
    frame_bytes: ClassVar[int]
    """The length of a frame that holds a sample. No other kind may be longer."""

    def __init__(self) -> None:
        self._unread = b""
        self._skipped: int | None = None  # bytes since the last frame; None before the first

    @abstractmethod
    def parse(self, frame: bytes) -> Sample | None:
        """None for a frame that holds no sample."""

    def feed(self, data: bytes) -> list[Sample]:
        data = self._unread + data
        samples: list[Sample] = []
        end = 0
        for match in self.frame.finditer(data):
            start, frame = match.start(), match[0]
            if self._skipped is not None and (skipped := self._skipped + start - end):
                samples += lost_frames(skipped, self.frame_bytes)
            self._skipped, end = 0, start + len(frame)
            if (sample := self.parse(frame)) is not None:
                samples.append(sample)
        # Keep only the bytes that could still be the start of a frame.
        keep_from = max(end, len(data) - self.frame_bytes + 1)
        if self._skipped is not None:
            self._skipped += keep_from - end
        self._unread = data[keep_from:]
        return samples
