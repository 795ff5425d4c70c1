"""Polar's PPG and acceleration, from the Verity Sense and the OH1.

Each frame has the time of its last sample, and no counter. The two kinds come separately and at
different rates, so PPG waits here until the acceleration of the same time has come.
"""

import math
import struct
from collections import deque
from statistics import median_low

import numpy as np

from ppg_bridge.decoders import polar_frames
from ppg_bridge.decoders.envelope import Kind, Unwrapper, wrapped
from ppg_bridge.decoders.polar_frames import ACCELERATION, PPG
from ppg_bridge.decoders.protocol import RAW_LIGHT_RANGE, Protocol
from ppg_bridge.decoders.sample import Sample
from ppg_signals.arrays import Floats

_LIGHTS = 3  # the fourth channel is the ambient light
_LONGEST_WAIT_S = 2.5  # for acceleration, of which a frame holds under 2 s
_MOST_WAITING = 300  # frames
_KEPT_ROWS = 600  # of acceleration
_LONGEST_BRIDGE_S = 0.1
_PERIODS_S = 1 / 2000, 1 / 10


class _Timer:
    """Times the samples of one kind of frame."""

    def __init__(self) -> None:
        self._last_s = math.nan
        self._periods_s: deque[float] = deque(maxlen=9)

    def times_s(self, end_s: float, count: int) -> Floats | None:
        """None until two frames have shown the rate, which the sensor may state wrongly."""
        period_s, self._last_s = (end_s - self._last_s) / count, end_s
        if _PERIODS_S[0] <= period_s <= _PERIODS_S[1]:
            self._periods_s.append(period_s)
        if not self._periods_s:
            return None
        return end_s - median_low(self._periods_s) * np.arange(count)[::-1]


class Polar:
    def __init__(self) -> None:
        self._unwrapper = Unwrapper()
        self._timers = {PPG: _Timer(), ACCELERATION: _Timer()}
        self._scale = 1.0  # of the acceleration
        self._waiting: deque[tuple[Floats, Floats]] = deque()  # times, and light
        self._motion = np.empty((0, 4))  # rows of a time, x, y and z

    def feed(self, data: bytes) -> list[Sample]:
        samples: list[Sample] = []
        for kind, packet in self._unwrapper.packets(data):
            if kind == Kind.POLAR_CONTROL:
                self._scale = polar_frames.acceleration_scale(packet) or self._scale
            elif kind == Kind.POLAR_DATA and (frame := polar_frames.parse(packet)):
                self._take(frame)
                while self._waiting and self._is_due():
                    samples += self._samples(*self._waiting.popleft())
        return samples

    def _take(self, frame: polar_frames.Frame) -> None:
        times_s = self._timers[frame.measurement].times_s(frame.time_ns / 1e9, len(frame.rows))
        if times_s is None:
            return
        if frame.measurement == PPG:
            self._waiting.append((times_s, frame.rows[:, :_LIGHTS].mean(axis=1)))
            return
        earlier = self._motion[self._motion[:, 0] < times_s[0]]
        rows = np.column_stack([times_s, frame.in_g(self._scale)])
        self._motion = np.concatenate([earlier, rows])[-_KEPT_ROWS:]

    def _is_due(self) -> bool:
        if len(self._motion) == 0 or len(self._waiting) > _MOST_WAITING:
            return True
        oldest_s, newest_s = self._waiting[0][0][-1], self._waiting[-1][0][-1]
        covered_s = self._motion[-1, 0]
        return bool(oldest_s <= covered_s or abs(newest_s - covered_s) > _LONGEST_WAIT_S)

    def _samples(self, times_s: Floats, light: Floats) -> list[Sample]:
        rows: list[tuple[float, float, float] | None] = [None] * len(light)
        if len(self._motion):
            known_s, *axes = self._motion.T
            after = np.searchsorted(known_s, times_s).clip(max=len(known_s) - 1)
            x, y, z = (np.interp(times_s, known_s, axis).tolist() for axis in axes)
            for place in np.flatnonzero(abs(known_s[after] - times_s) <= _LONGEST_BRIDGE_S):
                rows[place] = x[place], y[place], z[place]
        return [
            Sample(value, acceleration_g=row, tick=time_s)
            for value, row, time_s in zip(light.tolist(), rows, times_s.tolist(), strict=True)
        ]


def _encode(sample: Sample, index: int, rate_hz: float) -> bytes:
    light = int(sample.value).to_bytes(3, "little", signed=True)
    header = struct.pack("<BQB", PPG, round(1e9 * index / rate_hz), 0)
    return wrapped(Kind.POLAR_DATA, header + light * _LIGHTS + bytes(3))


PROTOCOL = Protocol(
    name="polar",
    decoder=Polar,
    encode=_encode,
    lines=(),
    value_range=RAW_LIGHT_RANGE,
    has_checksum=True,
    bytes_to_detect=10_000,
)
