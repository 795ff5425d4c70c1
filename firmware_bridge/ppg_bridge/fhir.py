"""Updates as FHIR R4 vital signs, in a transaction that is safe to send again."""

import re
import uuid
from collections.abc import Iterable, Iterator
from typing import Any

from ppg_bridge.session import Update
from ppg_bridge.session.dating import NAMESPACE, iso
from ppg_sdk import SettingError

Resource = dict[str, Any]

_PROFILES = "http://hl7.org/fhir/StructureDefinition/"
_LOINC, _UCUM = "http://loinc.org", "http://unitsofmeasure.org"
_CATEGORIES = "http://terminology.hl7.org/CodeSystem/observation-category"
_URI = "urn:ietf:rfc:3986"  # the system of an identifier that is itself a URI
_CODES = {
    "heartrate": ("Heart rate", ["8867-4"]),
    "resprate": ("Respiratory rate", ["9279-1"]),
    "oxygensat": ("Oxygen saturation by pulse oximetry", ["2708-6", "59408-5"]),
    "bp": ("Blood pressure", ["85354-9"]),
}
_UNITS = {"/min": "per minute", "%": "%", "mm[Hg]": "mmHg"}

ID = r"[A-Za-z0-9.-]{1,64}"
"""The pattern of a resource's id."""


def _concept(text: str, codes: Iterable[str], system: str = _LOINC) -> Resource:
    return {"coding": [{"system": system, "code": code} for code in codes], "text": text}


def _quantity(value: float, unit: str) -> Resource:
    quantity = {"value": round(value), "unit": _UNITS[unit], "system": _UCUM, "code": unit}
    return {"valueQuantity": quantity}


def _reference(kind: str, given: str) -> Resource:
    """From an id, KIND/ID, or the whole URL of one."""
    if isinstance(given, str) and re.fullmatch(ID, given):
        return {"reference": f"{kind}/{given}"}
    if isinstance(given, str) and re.fullmatch(rf"(https?://\S+/)?{kind}/{ID}", given):
        return {"reference": given}
    raise SettingError(
        f"a {kind} is named by its id on the server, of up to 64 letters, digits, '-' and '.'"
    )


def _results(update: Update) -> Iterator[tuple[str, Resource]]:
    """For each value that is given: its profile, and the fields that hold it."""
    reading = update.reading
    if reading.heart_rate_bpm is not None:
        method = {"method": {"text": "Pulse rate by photoplethysmography"}}
        yield "heartrate", _quantity(reading.heart_rate_bpm, "/min") | method
    if reading.respiratory_rate_bpm is not None:
        method = {"method": {"text": "Estimated from the photoplethysmogram"}}
        yield "resprate", _quantity(reading.respiratory_rate_bpm, "/min") | method
    if percents := [each for each in (reading.spo2_percent, update.device_spo2_percent) if each]:
        yield "oxygensat", _quantity(min(percents), "%")
    # With no cuff, the estimate says little about this person, and must not pass for a pressure.
    if (pressure := reading.blood_pressure) and pressure.calibrated:
        systolic = {"code": _concept("Systolic blood pressure", ["8480-6"])}
        diastolic = {"code": _concept("Diastolic blood pressure", ["8462-4"])}
        ranges = "{:.0f} to {:.0f} over {:.0f} to {:.0f} mmHg".format(
            *pressure.systolic_range_mmhg, *pressure.diastolic_range_mmhg
        )
        fields = {
            "component": [
                systolic | _quantity(pressure.systolic_mmhg, "mm[Hg]"),
                diastolic | _quantity(pressure.diastolic_mmhg, "mm[Hg]"),
            ],
            "method": {"text": "Estimated from the photoplethysmogram and an earlier cuff reading"},
            "note": [{"text": f"Not a measurement. The 90% range is {ranges}."}],
        }
        yield "bp", fields


def observations(
    update: Update, patient: str | None = None, device: str | None = None
) -> list[Resource]:
    """One for each vital sign that the update has. `patient` is by default its `subject_id`."""
    if (patient := update.subject_id if patient is None else patient) is None:
        raise SettingError("an Observation needs a patient: give one, or the sensor's subject_id")
    about = {"subject": _reference("Patient", patient), "effectiveDateTime": iso(update.utc)}
    if device is not None:
        about["device"] = _reference("Device", device)
    found = []
    for profile, fields in _results(update):
        name = f"{update.sensor_id} {about['subject']} {iso(update.utc)} {profile}"
        heading = {
            "resourceType": "Observation",
            "meta": {"profile": [_PROFILES + profile]},
            "identifier": [{"system": _URI, "value": uuid.uuid5(NAMESPACE, name).urn}],
            "status": "final",
            "category": [_concept("Vital Signs", ["vital-signs"], _CATEGORIES)],
            "code": _concept(*_CODES[profile]),
        }
        found.append(heading | about | fields)
    return found


def transaction(
    updates: Update | Iterable[Update], patient: str | None = None, device: str | None = None
) -> Resource:
    """A Bundle to POST to the server's base. Sending it twice stores each Observation once."""
    entries = {}
    for update in [updates] if isinstance(updates, Update) else updates:
        for observation in observations(update, patient, device):
            urn = observation["identifier"][0]["value"]
            condition = f"identifier={_URI}|{urn}"
            request = {"method": "POST", "url": "Observation", "ifNoneExist": condition}
            entries[urn] = {"fullUrl": urn, "resource": observation, "request": request}
    bundle: Resource = {"resourceType": "Bundle", "type": "transaction"}
    if entries:  # FHIR allows no empty list
        bundle["entry"] = list(entries.values())
    return bundle
