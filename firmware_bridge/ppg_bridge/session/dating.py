"""Gives a live sensor's alarms and episodes ids and times of day, which then never change."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from ppg_sdk import Alarm, Episode

NAMESPACE = uuid.UUID("5f0c2a1e-8f54-4b0e-9d0b-6c1f3a7e2d49")
"""Of every id that is made from a name."""


def iso(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds")


@dataclass(frozen=True, kw_only=True)
class _Dated:
    id: str
    """A UUID. It is the same in every update, and in a replay."""
    start_utc: datetime
    end_utc: datetime | None

    def _dates(self) -> dict[str, Any]:
        end_utc = self.end_utc and iso(self.end_utc)
        return {"id": self.id, "start_utc": iso(self.start_utc), "end_utc": end_utc}


@dataclass(frozen=True)
class LiveAlarm(Alarm, _Dated):
    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | self._dates()


@dataclass(frozen=True)
class LiveEpisode(Episode, _Dated):
    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | self._dates()


class Dater:
    def __init__(self, sensor_id: str) -> None:
        self._sensor_id = sensor_id
        self._starts: dict[tuple[str, float], tuple[str, datetime]] = {}  # of those in progress

    def _dates(
        self, kind: str, event: Alarm | Episode, time_s: float, utc: datetime
    ) -> dict[str, Any]:
        key = kind, event.start_s
        if key not in self._starts:
            start_utc = utc - timedelta(seconds=time_s - event.start_s)
            name = f"{self._sensor_id} {kind} {iso(start_utc)}"
            self._starts[key] = str(uuid.uuid5(NAMESPACE, name)), start_utc
        own_id, start_utc = self._starts[key]
        end_utc = None
        if event.end_s is not None:
            end_utc = max(utc - timedelta(seconds=time_s - event.end_s), start_utc)
            del self._starts[key]
        return {"id": own_id, "start_utc": start_utc, "end_utc": end_utc}

    def alarms(self, alarms: Sequence[Alarm], time_s: float, utc: datetime) -> list[LiveAlarm]:
        """`utc` is the time of day at `time_s`."""
        return [
            LiveAlarm(
                *(getattr(each, name) for name in Alarm.__slots__),
                **self._dates(each.kind, each, time_s, utc),
            )
            for each in alarms
        ]

    def episodes(
        self, episodes: Sequence[Episode], time_s: float, utc: datetime
    ) -> list[LiveEpisode]:
        return [
            LiveEpisode(
                *(getattr(each, name) for name in Episode.__slots__),
                **self._dates("episode", each, time_s, utc),
            )
            for each in episodes
        ]
