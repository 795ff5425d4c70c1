"""What every dataset is read into."""

import math
from dataclasses import dataclass

from ppg_signals.arrays import Floats
from ppg_training.data.references import Arterial, Events


@dataclass(frozen=True)
class Recording:
    name: str
    ppg: Floats
    rate_hz: float
    rhythms: tuple[str, ...] = ()
    """The rhythm is one of these throughout; empty if the publisher does not say."""
    ecg: Floats | None = None
    """At the same rate."""
    heartbeats: Events | None = None
    pulse_peaks_s: Floats | None = None
    breaths: Events | None = None
    arterial: Arterial | None = None
    heart_rate_trace: tuple[Floats, Floats] | None = None
    """Window end times in seconds, and the heart rate over each."""
    acceleration_g: Floats | None = None
    """A row of three for each sample."""
    cuff_mmhg: tuple[float, float] | None = None
    age_years: float = math.nan
    sex: str = ""
    """F or M, if it is stated."""
    true_alarm: str = ""
    """The kind of a monitor's alarm at 300 s, if experts found that it was true."""

    @property
    def duration_s(self) -> float:
        return len(self.ppg) / self.rate_hz

    def pressure_mmhg(self, end_s: float) -> tuple[float, float] | None:
        """Systolic and diastolic over the 30 s that end then, from a line or from the one cuff."""
        return self.arterial.pressure_mmhg(end_s) if self.arterial else self.cuff_mmhg
