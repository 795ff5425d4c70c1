import hashlib
import json
import shutil

import pytest

from ppg_sdk import BundleError, Stream, analyze, bundle
from ppg_signals.simulator import simulate


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(bundle.SHIPPED, tmp_path / "model")


def edit(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def test_streams_share_one_loaded_model():
    assert bundle.load(None, "onnx") is bundle.load(bundle.SHIPPED, "onnx")


def test_a_bundles_own_labels_are_used(folder):
    edit(folder, lambda manifest: manifest["classes"][0].update(label="regular"))
    assert analyze(simulate("sinus", 30, 100), 100, model=folder)[-1].rhythm == "regular"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda m: m.update(format_version=3), "format version is 3"),
        (lambda m: m["front_end"].update(version=0), "front end"),
        (lambda m: m.pop("thresholds"), "thresholds is missing"),
        (lambda m: m["classes"][1].update(start="high"), r"classes\[1\].start"),
        (lambda m: m["systolic"].update(gain_mmhg=float("nan")), "gain_mmhg"),
        (lambda m: m.update(activation="relu"), "activation"),
        (lambda m: m["tracker"].pop("contradicts"), "tracker.contradicts is missing"),
        (lambda m: m["classes"].pop(), "estimates has shape"),
    ],
)
def test_a_manifest_that_does_not_fit_is_refused_by_name(folder, change, cause):
    edit(folder, change)
    with pytest.raises(BundleError, match=cause):
        Stream(100, model=folder)


@pytest.mark.parametrize(
    ("name", "runtime"),
    [
        ("manifest.json", "auto"),
        ("trunk.onnx", "onnx"),
        ("heads.tflite", "tflite"),
        ("tracker.onnx", "onnx"),
        ("tracker.tflite", "tflite"),
    ],
)
def test_a_damaged_or_missing_file_is_named_even_after_a_good_load(folder, name, runtime):
    Stream(100, model=folder, runtime=runtime)
    (folder / name).write_bytes((folder / name).read_bytes()[:-20])
    with pytest.raises(BundleError, match=f"{name} is damaged"):
        Stream(100, model=folder, runtime=runtime)
    (folder / name).unlink()
    with pytest.raises(BundleError, match=name):
        Stream(100, model=folder, runtime=runtime)


@pytest.mark.parametrize("runtime", ["onnx", "tflite"])
def test_a_file_that_is_no_network_is_refused(folder, runtime):
    name, words = f"trunk.{runtime}", b"words, words, words"
    (folder / name).write_bytes(words)
    edit(folder, lambda m: m["sha256"].update({name: hashlib.sha256(words).hexdigest()}))
    with pytest.raises(BundleError, match="cannot load"):
        Stream(100, model=folder, runtime=runtime)
