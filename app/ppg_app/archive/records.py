"""What the archive holds."""

from typing import NamedTuple

from ppg_app.unet.clinical import VARIABLES
from ppg_sdk import SettingError
from ppg_sdk.arguments import number_between

LONGEST_NAME, LONGEST_NOTES = 200, 20_000


class Patient(NamedTuple):
    patient_id: str
    name: str
    notes: str
    variables: dict[str, float]
    """Those that are known."""
    key: int | None = None

    @property
    def title(self) -> str:
        return f"{self.patient_id}: {self.name}" if self.name else self.patient_id

    def checked(self) -> "Patient":
        if not self.patient_id.strip():
            raise SettingError("a patient needs an id")
        if max(len(self.patient_id), len(self.name)) > LONGEST_NAME:
            raise SettingError(f"an id or a name may have up to {LONGEST_NAME} characters")
        if len(self.notes) > LONGEST_NOTES:
            raise SettingError(f"notes may have up to {LONGEST_NOTES:,} characters")
        for name, value in self.variables.items():
            number_between(VARIABLES[name].label, value, VARIABLES[name].low, VARIABLES[name].high)
        return self._replace(patient_id=self.patient_id.strip(), name=self.name.strip())


class Recording(NamedTuple):
    key: int
    patient: int
    name: str
    added_utc: str
    origin: str
    """`file`, `live` or `simulated`."""
    bundle_id: str
    rate_hz: float
    duration_s: int
    rhythms_s: dict[str, int]
    """For how long each label was given."""


class StoredEpisode(NamedTuple):
    number: int
    """From 1."""
    rhythm: str
    start_s: float
    end_s: float
    ended_by: str
    confidence: float
    """The mean probability of its rhythm, while that label was given."""


class StoredReport(NamedTuple):
    key: int
    made_utc: str
    subject: str
