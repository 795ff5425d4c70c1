"""Against the published R4 profiles: their counts, fixed values, slices and invariants."""

import copy
import json
import tarfile
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from fhir.resources.R4B.bundle import Bundle
from fhirpathpy import evaluate
from fhirpathpy.models import models

from ppg_bridge import Update, fhir
from ppg_sdk import BloodPressure, Reading, SettingError, Status

PRESSURE = BloodPressure(128.4, 81.6, (118, 139), (75, 88), calibrated=True)
READING = Reading(30, Status.OK, 1, (), 71.6, None, None, None, 15.2, blood_pressure=PRESSURE)
UPDATE = Update("bed|1", datetime(2027, 1, 1, tzinfo=UTC), READING, 96, subject_id="p-1")


@pytest.fixture(scope="module")
def profiles(root):
    package = root / "build" / "fhir-definitions.tgz"
    if not package.exists():
        pytest.skip("needs the FHIR profiles, which `make test` fetches with npm")
    with tarfile.open(package) as archive:
        published = json.load(archive.extractfile("package/dist/fhir/r4/profiles-others.json"))
    return {each["resource"]["url"]: each["resource"] for each in published["entry"]}


def members(node, name):
    """`value[x]` is any of valueQuantity, valueString and so on."""
    stem = name.removesuffix("[x]")
    keys = [key for key in node if key == name or (stem != name and key.startswith(stem))]
    return [
        item for key in keys for item in (node[key] if type(node[key]) is list else [node[key]])
    ]


def faults(node, element, elements):
    """Of one value, against its element of a snapshot and all those under it."""
    found = [
        f"{element['id']} is not {value}"
        for key, value in element.items()
        if key.startswith("fixed") and node != value
    ]
    for child in elements:
        parent, _, last = child["id"].rpartition(".")
        if parent != element["id"] or not isinstance(node, dict):
            continue
        name, _, slice_name = last.partition(":")
        values = members(node, slice_name if name.endswith("[x]") and slice_name else name)
        if slice_name and not name.endswith("[x]"):  # a value is of a slice if it fits it
            values = [value for value in values if not faults(value, child, elements)]
        if not child["min"] <= len(values) <= float(child["max"].replace("*", "inf")):
            found.append(f"{child['id']} has {len(values)}")
        found += [fault for value in values for fault in faults(value, child, elements)]
    return found


def all_faults(observation, profiles):
    elements = profiles[observation["meta"]["profile"][0]]["snapshot"]["element"]
    rules = [each for each in elements[0]["constraint"] if each["key"].startswith(("vs", "obs"))]
    context = {"resource": observation}
    return faults(observation, elements[0], elements) + [
        rule["key"]
        for rule in rules
        if evaluate(observation, rule["expression"], context, models["r4"]) == [False]
    ]


def test_each_observation_meets_its_profile(profiles):
    bundle = json.loads(json.dumps(fhir.transaction(UPDATE, device="Device/d-1")))
    Bundle.model_validate(bundle)
    observations = [entry["resource"] for entry in bundle["entry"]]
    assert [all_faults(each, profiles) for each in observations] == [[]] * 4
    quantities = [*observations[:3], *observations[3]["component"]]
    assert [each["valueQuantity"]["value"] for each in quantities] == [72, 15, 96, 128, 82]
    assert {each["subject"]["reference"] for each in observations} == {"Patient/p-1"}


@pytest.mark.parametrize(
    ("place", "spoil"),
    [
        (0, lambda o: o.pop("category")),
        (0, lambda o: o.pop("valueQuantity")),
        (1, lambda o: o["valueQuantity"].update(code="Hz")),
        (2, lambda o: o["code"]["coding"].pop(0)),
        (3, lambda o: o["component"][1]["valueQuantity"].update(code="kPa")),
        (3, lambda o: o.pop("subject")),
    ],
)
def test_that_check_refuses_a_spoilt_one(profiles, place, spoil):
    observation = copy.deepcopy(fhir.observations(UPDATE)[place])
    spoil(observation)
    assert all_faults(observation, profiles)


def test_an_uncalibrated_pressure_and_a_withheld_value_are_not_sent():
    reading = replace(READING, blood_pressure=replace(PRESSURE, calibrated=False))
    assert "mm[Hg]" not in json.dumps(fhir.transaction(replace(UPDATE, reading=reading)))
    silent = Update("bed", UPDATE.utc, Reading(1, Status.GAP, 0))
    assert fhir.transaction(silent, "p-1") == {"resourceType": "Bundle", "type": "transaction"}


def test_a_retry_creates_nothing_twice_and_no_two_observations_share_an_identifier():
    others = [replace(UPDATE, **each) for each in ({"sensor_id": "b"}, {"subject_id": "p-2"})]
    updates = [UPDATE, UPDATE, *others, replace(UPDATE, utc=datetime.now(UTC))]
    entries = fhir.transaction(updates)["entry"]
    assert entries == fhir.transaction(updates)["entry"]
    assert len({entry["fullUrl"] for entry in entries}) == len(entries) == 16
    for entry in entries:
        [identifier] = entry["resource"]["identifier"]
        assert entry["request"]["ifNoneExist"] == "identifier={system}|{value}".format(**identifier)


@pytest.mark.parametrize("patient", ["", "Patient?name=x", "Group/1", "a b"])
def test_a_patient_that_is_no_id_is_refused(patient):
    with pytest.raises(SettingError, match="Patient is named by its id"):
        fhir.transaction(UPDATE, patient)
