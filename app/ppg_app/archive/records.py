"""What the archive holds."""

from typing import Any, NamedTuple

from ppg_analysis.findings import Findings
from ppg_app.unet.clinical import VARIABLES
from ppg_sdk import SettingError
from ppg_sdk.arguments import number_between

LONGEST_NAME, LONGEST_NOTES = 200, 20_000


class ClashError(SettingError):
    """Two edits have changed the same field."""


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

    def _fields_by_label(self) -> dict[str, Any]:
        known = {variable.label: self.variables.get(name) for name, variable in VARIABLES.items()}
        return {"Patient id": self.patient_id, "Name": self.name, "Notes": self.notes} | known

    def merged(self, before: "Patient", stored: "Patient", prefer_own: bool = False) -> "Patient":
        """These edits of `before`, with those that have been stored meanwhile.

        Raises ClashError where both have changed one field, unless these are to be preferred.
        """
        own, old, theirs = (each._fields_by_label() for each in (self, before, stored))
        clashes = [label for label in own if len({own[label], old[label], theirs[label]}) == 3]
        if clashes and not prefer_own:
            raise ClashError(
                "nothing was saved, since this was changed elsewhere meanwhile. Add what you want "
                "to keep of it, and save again."
                + "".join(f"\n{label}: {theirs[label] or '(empty)'}" for label in clashes)
            )
        kept = {label: theirs[label] if own[label] == old[label] else own[label] for label in own}
        known = {name: kept[each.label] for name, each in VARIABLES.items()}
        variables = {name: value for name, value in known.items() if value is not None}
        return Patient(kept["Patient id"], kept["Name"], kept["Notes"], variables, self.key)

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


class Details(NamedTuple):
    settings: dict[str, Any]
    """How it was read. One that was stored before these were has only `predates_labels`."""
    findings: Findings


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
