"""One sensor on one person, from its bytes and the times they came to one update a second.

A session is always in one of three stages, and only the last gives vital signs:

    From        To          When
    Detection   RateProbe   a protocol can read the bytes
    RateProbe   Channel     the rate has been measured
    RateProbe   RateProbe   the sensor cannot be used as it is, which `refusal` explains
    Channel     RateProbe   the rate has changed, or a guessed field has shown no pulse
    any         Detection   the port is lost, its bytes hold no samples, or it stays silent
"""

import math
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

from ppg_bridge.decoders.protocol import LineSettings
from ppg_bridge.decoders.sample import MISSING, Sample
from ppg_bridge.errors import SensorError
from ppg_bridge.session.channel import Channel
from ppg_bridge.session.continuity import Timeline
from ppg_bridge.session.dating import Dater
from ppg_bridge.session.detection import LONGEST_PAUSE_S, Detection
from ppg_bridge.session.events import Event
from ppg_bridge.session.log import SensorLog
from ppg_bridge.session.rate_probe import Probed, RateProbe
from ppg_bridge.session.settings import Settings
from ppg_bridge.session.update import Update
from ppg_sdk import Alarm, CalibrationError, Reading, Status, Stream
from ppg_sdk.decisions.thresholds import CUFF_FORGOTTEN_AFTER_S

_UNREADABLE_S = 4  # of bytes with no samples: it may be another device, or another sketch
_LONGEST_STALL_S = 30  # a backlog that comes within this time still joins its stream
_GUESS_LASTS_S = 10  # a field that holds a pulse shows it within this time
_RECENT_S = 1.5  # bytes are still coming if the last were this recent
_ASK_EVERY_S = 1


class _Restoring(NamedTuple):
    """A saved calibration that waits for a stream."""

    saved: str
    subject_id: str
    until_s: float


class Session:
    def __init__(
        self,
        sensor_id: str,
        settings: Settings,
        subject_id: str | None = None,
        line: LineSettings | None = None,
    ) -> None:
        """`line` is a line setting that worked before."""
        self._id, self._settings, self._subject_id = sensor_id, settings, subject_id
        self._log = SensorLog(sensor_id)
        self._detection = Detection(settings, 0, line)
        self._stage: Detection | RateProbe | Channel = self._detection
        self._newest = MISSING
        self._problem: SensorError | None = None
        self._refusal: SensorError | None = None
        self._restoring: _Restoring | None = None
        self._timeline, self._dater = Timeline(), Dater(sensor_id)
        self._alarms = settings.alarms()
        self._event = Event(0, 0, None)  # the newest

        # On the host's clock:
        self._last_bytes_s = self._last_sample_s = self._last_command_s = 0.0
        self._unreadable_since_s = math.inf
        self._channel_began_s = 0.0

    @property
    def line(self) -> LineSettings:
        """What the port should be set to."""
        return self._detection.line

    @property
    def is_detecting(self) -> bool:
        return isinstance(self._stage, Detection)

    @property
    def refusal(self) -> SensorError | None:
        """Set while the sensor is understood but cannot be used, which waiting will not cure."""
        return self._refusal

    def outgoing(self, now_s: float) -> bytes:
        """What to send to the sensor now."""
        if isinstance(self._stage, Detection):
            return self._stage.outgoing(now_s)
        commands = self._stage.protocol.commands
        command, every_s = commands.keep_alive, commands.keep_alive_every_s
        if self._is_silent(now_s):  # it may have restarted, and be waiting to be asked
            command, every_s = commands.start, _ASK_EVERY_S
        if not command or now_s - self._last_command_s < every_s:
            return b""
        self._last_command_s = now_s
        return command

    def stop_command(self) -> bytes:
        """What to send before the port is closed."""
        return b"" if isinstance(self._stage, Detection) else self._stage.protocol.commands.stop

    @property
    def _stream(self) -> Stream:
        if not isinstance(self._stage, Channel) or self._is_silent(self._event.time_s):
            raise CalibrationError("there is no usable pulse to calibrate: no samples are coming")
        return self._stage.stream

    def calibrate(self, systolic_mmhg: float, diastolic_mmhg: float) -> None:
        self._stream.calibrate_blood_pressure(systolic_mmhg, diastolic_mmhg)

    def save_calibration(self, subject_id: str) -> str:
        if not isinstance(self._stage, Channel):
            raise CalibrationError("there is no calibration to save")
        return self._stage.stream.save_calibration(subject_id)

    def restore_calibration(self, saved: str, subject_id: str, unix_s: float) -> None:
        """Before there is a stream, it is checked now, and waits for one for up to a minute."""
        if isinstance(self._stage, Channel):
            self._stage.stream.restore_calibration(saved, subject_id, unix_s=unix_s)
            return
        self._settings.stream().restore_calibration(saved, subject_id, unix_s=unix_s)
        self._restoring = _Restoring(saved, subject_id, self._event.time_s + CUFF_FORGOTTEN_AFTER_S)

    def receive(self, event: Event) -> list[Update]:
        """Returns the updates that have fallen due."""
        self._event, now_s, data = event, event.time_s, event.data
        if data is None:  # the sensor may come back on another person, so everything starts afresh
            self._start_detection(now_s)
            self._problem = self._refusal = None
        elif data:
            self._last_bytes_s = now_s
        if isinstance(self._stage, Detection):
            self._feed_detection(self._stage, data or b"", now_s)
        elif isinstance(self._stage, RateProbe):
            return self._feed_probe(self._stage, data or b"", now_s)
        else:
            return self._feed_channel(self._stage, data or b"", now_s)
        return self._updates_from_host(now_s)

    def finish(self) -> Update:
        """A last update, which ends every episode and alarm."""
        self._start_detection(self._event.time_s)
        reading = self._timeline.from_host(Status.GAP)
        alarms = [
            alarm if alarm.end_s is not None else replace(alarm, end_s=reading.time_s)
            for alarm in self._alarms.update(reading)
        ]
        return self._update(reading, MISSING, None, alarms)

    # From one stage to the next

    def _start_detection(self, now_s: float) -> None:
        last_good = None if isinstance(self._stage, Detection) else self.line
        self._timeline.drop_stream()
        self._stage = self._detection = Detection(self._settings, now_s, last_good)
        self._newest = MISSING

    def _start_probe(self, probe: RateProbe, now_s: float) -> None:
        self._timeline.drop_stream()
        self._stage, self._problem = probe, None
        self._last_sample_s, self._unreadable_since_s = now_s, math.inf

    def _start_channel(self, probed: Probed, now_s: float) -> list[Update]:
        self._stage = channel = Channel(probed, self._settings, self._log)
        self._channel_began_s, self._refusal = now_s, None
        self._log.info("reading %s", channel.link)
        self._timeline.start_stream(channel.origin_s)
        restoring, self._restoring = self._restoring, None
        if restoring and now_s <= restoring.until_s:
            with suppress(CalibrationError):  # it has lapsed meanwhile
                self.restore_calibration(restoring.saved, restoring.subject_id, self._event.utc_s)
        updates = [self._update_from_stream(channel, each, now_s) for each in channel.replayed]
        channel.replayed.clear()
        return [each for each in updates if each]

    # Within each stage

    def _note_samples(self, samples: list[Sample], data: bytes, now_s: float) -> None:
        for sample in reversed(samples):
            if sample is not MISSING:
                self._newest, self._last_sample_s = sample, now_s
                self._unreadable_since_s = math.inf
                return
        if data:
            self._unreadable_since_s = min(self._unreadable_since_s, now_s)

    def _is_silent(self, now_s: float) -> bool:
        """For longer than any delivery takes."""
        spacing_s = (
            self._stage.pacer.deliveries.spacing_s if isinstance(self._stage, Channel) else 0
        )
        return now_s - self._last_sample_s > max(LONGEST_PAUSE_S, 1.5 * spacing_s)

    def _samples_have_stopped(self, now_s: float) -> bool:
        is_unreadable = self._last_bytes_s - self._unreadable_since_s > _UNREADABLE_S
        return is_unreadable or now_s - self._last_sample_s > _LONGEST_STALL_S

    def _feed_detection(self, detection: Detection, data: bytes, now_s: float) -> None:
        if protocol := detection.feed(data, now_s):
            self._log.info("detected %s, at %d baud if on a wire", protocol.name, self.line.baud)
            self._start_probe(RateProbe(protocol, self._settings, detection.arrivals), now_s)
        elif detection.nothing_readable and now_s - self._last_bytes_s < _RECENT_S:
            self._problem = SensorError(
                "bytes come, but no samples that can be read: check the baud rate, "
                "and that the sensor sends its waveform"
            )

    def _feed_probe(self, probe: RateProbe, data: bytes, now_s: float) -> list[Update]:
        if data:
            self._note_samples(probe.feed(data, now_s), data, now_s)
        if self._samples_have_stopped(now_s):
            self._start_detection(now_s)
            return self._updates_from_host(now_s)
        try:
            probed = probe.result()
        except SensorError as error:
            if self._refusal is None:
                self._log.warning("the sensor cannot be used as it is set up")
            self._refusal, probed = error, None
            self._start_probe(RateProbe(probe.protocol, self._settings), now_s)
        self._problem = probe.problem
        return self._start_channel(probed, now_s) if probed else self._updates_from_host(now_s)

    def _feed_channel(self, channel: Channel, data: bytes, now_s: float) -> list[Update]:
        samples = channel.decode(data) if data else []
        self._note_samples(samples, data, now_s)
        updates = []
        for reading in channel.advance(samples, now_s):
            if update := self._update_from_stream(channel, reading, now_s):
                updates.append(update)
        guess_failed = channel.link.guessed and now_s - self._channel_began_s > _GUESS_LASTS_S
        if self._samples_have_stopped(now_s):
            self._log.warning("samples have stopped")
            self._start_detection(now_s)
        elif channel.rate_has_changed or guess_failed:
            self._log.info("measuring the sensor again")
            self._start_probe(RateProbe(channel.protocol, self._settings), now_s)
        elif not self._is_silent(now_s):
            return updates
        return updates + self._updates_from_host(now_s)

    # Updates

    def _update_from_stream(self, channel: Channel, own: Reading, now_s: float) -> Update | None:
        if own.status is Status.OK and channel.link.guessed:
            channel.link = replace(channel.link, guessed=False)
        reading = self._timeline.from_stream(own, channel.pacer.start_s + own.time_s)
        if reading is None:
            return None
        stream = channel.stream
        return self._update(
            reading,
            channel.newest,
            channel.problem(reading, now_s),
            link=channel.link,
            polarity=stream.polarity,
            waveform=stream.waveform,
        )

    def _updates_from_host(self, now_s: float) -> list[Update]:
        """With no samples to count, the host's clock says when a reading is due."""
        updates = []
        while (due_s := self._timeline.next_due_s) <= now_s:
            status, problem = self._status_from_host(due_s), self._refusal or self._problem
            if status is Status.GAP and problem is None and self._is_silent(now_s):
                problem = SensorError("no samples are coming: check that the sensor is on")
            updates.append(self._update(self._timeline.from_host(status), self._newest, problem))
        return updates

    def _status_from_host(self, due_s: float) -> Status:
        if not isinstance(self._stage, RateProbe) or self._refusal or self._is_silent(due_s):
            return Status.GAP
        return Status.SENSOR_OFF if self._newest.sensor_off else Status.WARMING_UP

    def _update(
        self,
        reading: Reading,
        newest: Sample,
        problem: SensorError | None,
        alarms: list[Alarm] | None = None,
        **of_stream: Any,
    ) -> Update:
        event, time_s = self._event, reading.time_s
        utc = datetime.fromtimestamp(event.utc_s - (event.time_s - self._timeline.due_s), UTC)
        if reading.status in (Status.GAP, Status.SENSOR_OFF):  # the device's numbers are stale
            newest = MISSING
        if event.problem and reading.status is not Status.OK:
            problem = SensorError(event.problem)
        if alarms is None:
            alarms = self._alarms.update(reading, newest.spo2_percent)
        if reading.episodes:
            episodes = self._dater.episodes(reading.episodes, time_s, utc)
            reading = replace(reading, episodes=tuple(episodes))
        return Update(
            self._id,
            utc,
            reading,
            newest.spo2_percent,
            newest.pulse_rate_bpm,
            problem=problem,
            alarms=tuple(self._dater.alarms(alarms, time_s, utc)),
            subject_id=self._subject_id,
            **of_stream,
        )
