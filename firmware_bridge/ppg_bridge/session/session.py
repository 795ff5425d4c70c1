"""One sensor, from its bytes and the times they came to one update a second.

A session is always in one of three stages, and only the last gives vital signs:

    From        To          When
    Detection   RateProbe   a protocol can read the bytes
    RateProbe   Channel     the rate has been measured
    RateProbe   RateProbe   the sensor cannot be used as it is, which `refusal` explains
    Channel     RateProbe   the rate has changed, or a guessed field has shown no pulse
    any         Detection   the port is lost, or no sample has come for _NO_SAMPLES_S
"""

from dataclasses import replace
from datetime import UTC, datetime

from ppg_bridge.decoders.protocol import LineSettings
from ppg_bridge.decoders.sample import MISSING, Sample
from ppg_bridge.errors import SensorError
from ppg_bridge.session.channel import Channel
from ppg_bridge.session.continuity import EpisodeCloser, shifted
from ppg_bridge.session.detection import Detection
from ppg_bridge.session.events import Event
from ppg_bridge.session.rate_probe import RateProbe
from ppg_bridge.session.settings import Settings
from ppg_bridge.session.update import Update
from ppg_sdk import Alarms, CalibrationError, Reading, Status

_NO_SAMPLES_S = 4  # after this long, it may be another device, or another sketch
_GUESS_LASTS_S = 10  # a field that holds a pulse shows it within this time
_RECENT_S = 1.5  # bytes or samples are still coming if the last were this recent


class Session:
    def __init__(self, sensor_id: str, settings: Settings) -> None:
        self._id, self._settings = sensor_id, settings
        self._detection = Detection(settings, 0)
        self._stage: Detection | RateProbe | Channel = self._detection
        self._newest = MISSING
        self._problem: SensorError | None = None
        self._refusal: SensorError | None = None
        self._episodes = EpisodeCloser()
        self._alarms = Alarms()

        # On the host's clock:
        self._last_bytes_s = 0.0
        self._last_sample_s = 0.0
        self._last_keep_alive_s = 0.0
        self._last_due_s = 0.0  # when the last reading fell due
        self._channel_began_s = 0.0

        # On the readings' own time axis:
        self._last_reading_s = 0
        self._stream_offset_s = 0.0

    @property
    def line(self) -> LineSettings:
        """What the port should be set to."""
        return self._detection.line

    @property
    def refusal(self) -> SensorError | None:
        """Set while the sensor is understood but cannot be used, which waiting will not cure."""
        return self._refusal

    def outgoing(self, now_s: float) -> bytes:
        """What to send to the sensor now."""
        if isinstance(self._stage, Detection):
            return self._stage.outgoing(now_s)
        commands = self._stage.protocol.commands
        if not commands.keep_alive or now_s - self._last_keep_alive_s < commands.keep_alive_every_s:
            return b""
        self._last_keep_alive_s = now_s
        return commands.keep_alive

    def stop_command(self) -> bytes:
        """What to send before the port is closed."""
        return b"" if isinstance(self._stage, Detection) else self._stage.protocol.commands.stop

    def calibrate(self, systolic_mmhg: float, diastolic_mmhg: float) -> None:
        if not isinstance(self._stage, Channel):
            raise CalibrationError("there is no usable pulse to calibrate: no samples are coming")
        self._stage.stream.calibrate_blood_pressure(systolic_mmhg, diastolic_mmhg)

    def receive(self, event: Event) -> list[Update]:
        """Returns the updates that have fallen due."""
        now_s, data = event.time_s, event.data
        if data is None:  # the sensor may come back on another person, so everything starts afresh
            self._start_detection(now_s)
            self._problem = self._refusal = None
        elif data:
            self._last_bytes_s = now_s
        if isinstance(self._stage, Channel):
            return self._feed_channel(self._stage, event)
        if isinstance(self._stage, Detection):
            self._feed_detection(self._stage, data or b"", now_s)
        else:
            self._feed_probe(self._stage, data or b"", now_s)
        return [] if isinstance(self._stage, Channel) else self._updates_without_stream(event)

    def _start_detection(self, now_s: float) -> None:
        last_good = None if isinstance(self._stage, Detection) else self.line
        self._stage = self._detection = Detection(self._settings, now_s, last_good)
        self._newest = MISSING

    def _start_probe(self, probe: RateProbe, now_s: float) -> None:
        self._stage = probe
        self._last_sample_s = now_s
        self._problem = None

    def _start_channel(self, channel: Channel, now_s: float) -> None:
        self._stage = channel
        self._channel_began_s = now_s
        self._stream_offset_s = self._last_reading_s - channel.replayed_s
        self._refusal = None

    def _note_samples(self, samples: list[Sample], now_s: float) -> None:
        if whole := [sample for sample in samples if sample is not MISSING]:
            self._newest, self._last_sample_s = whole[-1], now_s

    def _samples_have_stopped(self, now_s: float) -> bool:
        return now_s - self._last_sample_s > _NO_SAMPLES_S

    def _feed_detection(self, detection: Detection, data: bytes, now_s: float) -> None:
        if protocol := detection.feed(data, now_s):
            self._start_probe(RateProbe(protocol, self._settings, detection.arrivals), now_s)
        elif detection.nothing_readable and now_s - self._last_bytes_s < _RECENT_S:
            self._problem = SensorError(
                "bytes come, but no samples that can be read: check the baud rate, "
                "and that the sensor sends its waveform"
            )

    def _feed_probe(self, probe: RateProbe, data: bytes, now_s: float) -> None:
        if data:
            self._note_samples(probe.feed(data, now_s), now_s)
        if self._samples_have_stopped(now_s):
            self._start_detection(now_s)
            return
        try:
            link = probe.result()
        except SensorError as error:
            self._refusal = error
            self._start_probe(RateProbe(probe.protocol, self._settings), now_s)
            return
        if link:
            self._start_channel(Channel(link, self._settings, probe.arrivals), now_s)

    def _feed_channel(self, channel: Channel, event: Event) -> list[Update]:
        now_s, stream = event.time_s, channel.stream
        samples = channel.decode(event.data) if event.data else []
        updates = []
        for reading in channel.advance(samples, now_s):
            if reading.status is Status.OK:
                channel.link = replace(channel.link, guessed=False)
            due_s = channel.pacer.start_s + reading.time_s
            reading = shifted(reading, self._stream_offset_s)
            update = self._update(reading, due_s, channel.newest, event)
            updates.append(
                replace(
                    update, link=channel.link, polarity=stream.polarity, waveform=stream.waveform
                )
            )
        self._note_samples(samples, now_s)
        guess_failed = channel.link.guessed and now_s - self._channel_began_s > _GUESS_LASTS_S
        if self._samples_have_stopped(now_s):
            self._start_detection(now_s)
        elif channel.pacer.rate_has_changed or guess_failed:
            self._start_probe(RateProbe(channel.protocol, self._settings), now_s)
        return updates

    def _updates_without_stream(self, event: Event) -> list[Update]:
        """With no stream to count samples, the host's clock says when a reading is due."""
        updates = []
        while (due_s := self._last_due_s + 1) <= event.time_s:
            reading = Reading(self._last_reading_s + 1.0, self._status_without_stream(due_s), 0.0)
            update = self._update(reading, due_s, self._newest, event)
            updates.append(replace(update, problem=self._refusal or self._problem))
        return updates

    def _status_without_stream(self, due_s: float) -> Status:
        if self._newest is MISSING or self._refusal or abs(due_s - self._last_sample_s) > _RECENT_S:
            return Status.GAP
        return Status.SENSOR_OFF if self._newest.sensor_off else Status.WARMING_UP

    def _update(self, reading: Reading, due_s: float, newest: Sample, event: Event) -> Update:
        reading = self._episodes.follow(reading)
        self._last_reading_s, self._last_due_s = int(reading.time_s), due_s
        utc = datetime.fromtimestamp(event.utc_s - (event.time_s - due_s), UTC)
        if reading.status in (Status.GAP, Status.SENSOR_OFF):  # the device's numbers are stale
            newest = MISSING
        alarms = tuple(self._alarms.update(reading))
        return Update(
            self._id, utc, reading, newest.spo2_percent, newest.pulse_rate_bpm, alarms=alarms
        )
