import io
import zipfile
from dataclasses import replace

import numpy as np
import onnx
import pytest
import torch

from ppg_app.unet import clinical, clips
from ppg_app.unet.model import UNet
from ppg_export.formats import unet as exporting
from ppg_sdk import BundleError
from ppg_signals.simulator import simulate
from ppg_training.data.datasets import vitaldb_clips
from ppg_training.engine.checkpoints import read_checkpoint
from ppg_training.engine.config import UNET, read
from ppg_training.errors import DataError
from ppg_training.evaluation import results
from ppg_training.models.unet import VARIANTS, Scaler, load
from ppg_training.papers.unet import augmentation, descriptions, losses, run, scores, training
from ppg_training.papers.unet import data as examples

COLUMNS = "caseid,sex,opstart,opend,age,bmi,preop_dm,preop_htn,preop_na,preop_k,preop_bun,preop_cr"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Generated clips in the publisher's layout: an abnormal one has a flat stretch."""
    folder, rng = tmp_path_factory.mktemp("clips"), np.random.default_rng(0)
    pulse = simulate("sinus", 300, 100)
    with zipfile.ZipFile(folder / "PPG_data.zip", "w") as zipped:
        for case, (split, count) in enumerate({"train": 128, "valid": 16, "test": 16}.items()):
            for place in range(count):
                clip, mask = pulse[rng.integers(29_000) :][:450].copy(), np.zeros(450)
                mask[rng.integers(300) :][:150] = place % 2
                clip[mask > 0], file = pulse.min(), io.BytesIO()
                if place % 2:
                    np.savez(file, signal=clip, mask=mask, **{"class": 3 * mask})
                else:
                    np.save(file, clip)
                zipped.writestr(f"{split}/{case}_{place}.np{'yz'[place % 2]}", file.getvalue())
    rows = "0,M,0,600,>89,25,0,1,140,4,,1,0,5,0\n1,F,0,900,50,22,1,0,138,4,12,1,0,0,0\n"
    (folder / "cases.csv").write_text(f"{COLUMNS},emop,intraop_eph,intraop_phe\n{rows}")
    return folder


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    from transformers import BertConfig, BertModel

    folder = tmp_path_factory.mktemp("bert")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "slow", "fast", "even", "quiver"]
    (folder / "vocab.txt").write_text("\n".join(words))
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=9, hidden_size=24, num_hidden_layers=1)).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def trained(folder, bert, tmp_path_factory):
    out, quick = tmp_path_factory.mktemp("runs"), read(training.Settings, UNET).for_quick_run()
    settings = replace(
        quick, text_encoder=bert, seeds=[0], epochs=12, learning_rate=1e-3, bfloat16=False
    )
    run.run(folder, out, settings, "test")
    return out


def test_every_variant_is_scored_and_the_proposed_one_learns(trained):
    found = {
        measure.name: measure.values for measure in results.read(trained / "test.json").measures
    }
    assert found.keys() == set(VARIANTS)
    assert found["proposed"]["Dice"] > 0.8
    assert (trained / "test.md").read_text().count("### Table") == 4


def test_the_network_starts_from_the_pretraining(trained):
    pretrained = read_checkpoint(trained / "proposed-0" / "contrast")["best"]
    encoder = load(trained / "proposed-0").encoder.state_dict()
    assert all(torch.equal(each, pretrained[f"encoder.{name}"]) for name, each in encoder.items())
    stems = {
        name: load(trained / f"{name}-0").state_dict()["clinical_encoder.3.weight"]
        for name in ("proposed", "unpretrained")
    }
    assert torch.equal(stems["proposed"], pretrained["patient.1.3.weight"])
    assert not torch.equal(stems["proposed"], stems["unpretrained"])


@pytest.mark.parametrize("variant", ["proposed", "baseline"])
def test_the_onnx_file_gives_what_the_network_does(trained, tmp_path, variant):
    exporting.write(trained / f"{variant}-0", file := tmp_path / "unet.onnx")
    assert b".py" not in file.read_bytes()[-5000:]
    names = [node.name for node in onnx.load(file).graph.node]
    assert len(set(names) - {""}) == len(names)
    network, unet = load(trained / f"{variant}-0"), UNet(file)
    pulse, known = simulate("sinus", 60, 100), {"age_years": 70}
    pulse[2000:2150] = pulse.min()
    piece = next(each for each in clips.cut(pulse) if each.stop > 2075)
    given = (
        clips.standardised(pulse[piece]),
        clips.variability(pulse[piece]),
        clinical.as_row(known),
    )
    wave, hrv, row = (torch.tensor(np.array([each])).float() for each in given)
    with torch.no_grad():
        mask, embedding = network(wave, hrv, row).mask[0] > 0, network.clinical_embedding(row)[0]
    np.testing.assert_allclose(unet.embedding(known), embedding, atol=1e-4)
    times_s, usable = np.arange(6001) / 100, np.ones(6001, bool)
    marks = unet.marks(times_s, np.r_[pulse, 0], usable)
    assert np.mean(marks[piece] == clips.resized_mask(mask.numpy(), len(pulse[piece]))) > 0.99
    assert not unet.marks(times_s, np.r_[pulse, 0], ~usable).any()

    onnx.helper.set_model_props(model := onnx.load(file), {"ppg_unet_format_version": "2"})
    onnx.save(model, file)
    with pytest.raises(BundleError, match="format version 2"):
        UNet(file)


def test_a_text_encoder_that_cannot_be_loaded_names_the_option(tmp_path):
    with pytest.raises(DataError, match="--text-encoder"):
        descriptions.encoded(str(tmp_path))


def test_unknown_values_take_the_median_or_the_mode():
    scaler, nan = Scaler(2), torch.nan
    scaler.fit(torch.tensor([[1, 1], [2, 1], [nan, 0], [9, nan]]), [False, True])
    filled = scaler(torch.tensor([[nan, nan], [2, 1], [3.5, 0]]))
    assert torch.equal(filled[0], filled[1])
    assert filled[1:, 1].tolist() == [1, 0]
    assert filled[2, 0] == 0


def test_a_steady_twin_has_its_patients_pace_and_none_of_the_marked_stretch():
    pulse, mask = simulate("sinus", 6, 100), np.zeros(600)
    pulse[250:400], mask[230:420] = pulse.min() - 1, 1
    clip = vitaldb_clips.Clip("7", pulse, mask, "af")
    both = [clip, clip._replace(label="normal")]
    [twin] = augmentation.steady_twins(both, np.random.default_rng(0))
    assert (twin.case, twin.label, len(twin.ppg), twin.abnormal.any()) == (
        "7",
        "normal",
        600,
        False,
    )
    assert np.ptp(twin.ppg) < 0.8 * np.ptp(pulse)
    assert clips.variability(twin.ppg)[0] == pytest.approx(72, rel=0.08)


def test_the_losses_have_their_textbook_values():
    even, first = torch.zeros(1, 4), torch.tensor([0])
    assert losses.focal(even, first, torch.full([4], 2), 2) == pytest.approx(
        2 * 0.75**2 * np.log(4)
    )
    halves = losses.segmentation(torch.zeros(1, 1000), torch.ones(1, 1000))
    assert halves == pytest.approx((np.log(2) + 1 / 3) / 2, abs=1e-3)
    aligned = losses.info_nce(3 * torch.eye(2), torch.eye(2), torch.arange(2), 0.5)
    assert aligned == pytest.approx(np.log(1 + np.exp(-2)))
    assert (
        losses.info_nce(torch.ones(2, 2), torch.eye(2), torch.arange(2), 1, torch.eye(2) == 0) == 0
    )


def test_dice_is_pooled_over_all_clips_and_also_given_by_abnormal_clip():
    true, found = torch.tensor([[1, 1, 0, 0], [0, 0, 0, 0]]), torch.tensor([[1, 0, 0, 0], [1] * 4])
    labels = torch.tensor([1, 0])
    metrics = scores.of(labels, found > 0, examples.Examples(None, None, None, labels, true, None))
    assert (metrics["Dice"], metrics["Dice by abnormal clip"]) == pytest.approx((2 / 7, 2 / 3))
    assert (metrics["Dice by clip"], metrics["Dice by batch"]) == pytest.approx((1 / 3, 2 / 3))


def test_the_papers_split_is_read_whole(data):
    folder, cases = data / "vitaldb_clips", []
    for split, counts in {"train": (948, 22), "validation": (158, 8), "test": (386, 5)}.items():
        found, patients = examples.read(folder, split)
        assert (len(found.wave), patients) == counts
        assert found.clinical.isfinite().float().mean() > 0.9
        cases += {clip.case for clip in vitaldb_clips.read_all(folder, split)}
    assert found.label.bincount().tolist() == [202, 80, 98, 6]
    assert len(set(cases)) == 35
