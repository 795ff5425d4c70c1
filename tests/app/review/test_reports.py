import re
from html import unescape

import numpy as np
import pytest

from ppg_app.reports import figures, guidelines, similarity
from ppg_app.reports.evidence import HEADINGS, Context
from ppg_app.reports.report import Reporter
from ppg_bridge.recordings import Recorder
from ppg_bridge.session import Event, Settings
from ppg_sdk import SettingError
from ppg_signals.files import open_recording
from ppg_signals.simulator import simulate

MARKUP = "<script>alert(1)</script>{{7*7}}"


def section(html, heading):
    return unescape(html.partition(f"<h2>{heading}</h2>")[2].partition("<h2>")[0])


def test_a_report_holds_the_finding_its_evidence_and_the_notes(archive, add, notes):
    add("alike", simulate("sinus", 60, 100), age_years=82, hypertension=1)
    patient, recording = add("7", name=MARKUP, file=MARKUP, age_years=80, hypertension=1)
    context = Context(patient, similarity.neighbours(archive, patient, None), notes)
    html = Reporter(notes).make(archive, recording, None, context).html
    assert re.findall("<h2>(.*)</h2>", html) == list(HEADINGS)
    assert "suggests atrial fibrillation: 1 episode" in section(html, "Diagnosis")
    for fact in "RMSSD: median", "Age, years: 80", "1 similar patient", "sinus rhythm 100%":
        assert fact in section(html, "Evidence")
    assert "12-lead" in section(html, "Recommendations")
    assert "assistive" in html
    assert "An ECG must confirm it" in html
    assert "<script" not in html
    assert unescape(html).count(MARKUP) == 2


def test_an_episodes_report_measures_that_episode_alone(archive, add):
    _, recording = add("7", name="Someone", age_years=80)
    [episode] = archive.episodes(recording)
    html = Reporter([]).make(archive, recording, episode, None).html
    median_bpm = int(re.search(r"Heart rate: median (\d+)", html)[1])
    assert median_bpm == pytest.approx(105, abs=12)
    assert not re.search("Someone|Age, years|similar patient|ESC Congress", html)


@pytest.mark.parametrize("samples", [simulate("no_finger", 60, 100), np.full(150, np.nan)])
def test_no_pulse_gives_no_number_and_no_rhythm(archive, add, notes, samples):
    patient, recording = add("7", samples)
    context = Context(patient, similarity.Neighbours([], {}), notes)
    html = Reporter(notes).make(archive, recording, None, context).html
    assert "No usable pulse" in section(html, "Diagnosis")
    assert not re.search(" bpm|sinus rhythm|fibrillation", html)


def test_similar_patients_are_those_with_like_variables_and_real_labels(archive, add):
    af, sinus = (simulate(rhythm, 40, 100) for rhythm in ("af", "sinus"))
    patient, _ = add("self", sinus, age_years=85, diabetes=1)
    add("old", af, age_years=88, diabetes=1)
    add("young", sinus, age_years=25, diabetes=0)
    add("no pulse", np.zeros(3000), age_years=85, diabetes=1)
    unknown, _ = add("unknown", sinus)
    found = similarity.neighbours(archive, patient, None)
    assert found.cosines == [pytest.approx(1, abs=0.01)]
    assert found.rhythm_shares == {"af": 1}
    assert similarity.neighbours(archive, unknown, None).cosines == []


NOTE = '[[note]]\r\nrhythms = ["AF"]\r\ntext = "Call the café ward."\r\nsource = "Our protocol"\r\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_users_note_comes_first_however_it_was_saved(tmp_path, encoding):
    (file := tmp_path / "notes.toml").write_bytes(NOTE.encode(encoding))
    notes = guidelines.read(file, ["af"])
    assert guidelines.retrieve(notes, ["af"])[0].text == "Call the café ward."
    assert guidelines.retrieve(notes, ["sinus"]) == []


@pytest.mark.parametrize(
    ("old", "new", "cause"), [("AF", "afib", "'afib' is not one of"), ("source", "by", "source")]
)
def test_a_note_that_could_never_be_cited_is_refused(tmp_path, old, new, cause):
    (file := tmp_path / "notes.toml").write_text(NOTE.replace(old, new), "utf-8")
    with pytest.raises(SettingError, match=cause):
        guidelines.read(file, ["af"])


def test_the_command_reports_on_a_file_and_on_a_live_recording(command, tmp_path):
    pulse, page = simulate("af", 70, 100), tmp_path / "page.html"
    np.savetxt(tmp_path / "pulse.csv", pulse)
    recorder = Recorder(tmp_path / "live.jsonl", "bed", Settings())
    for tenth, samples in enumerate(pulse.reshape(-1, 10)):
        data = b"".join(b"%d\n" % (5000 + 1000 * sample) for sample in samples)
        recorder.add(Event(tenth / 10, 1.8e9 + tenth / 10, data))
    recorder.close()
    given = ["--out", page, "--archive", tmp_path / "unused.sqlite"]
    for file in ["pulse.csv", "--rate", 100], ["live.jsonl", "--episode", 1]:
        command("ppg", "report", *file, *given, cwd=tmp_path)
        assert "suggests atrial fibrillation" in page.read_text()
        assert page.stat().st_mode & 0o077 == 0
        page.chmod(0o644)
    page.unlink()
    for extra, cause in (["--episode", 9], "has 1 episode"), (["--patient", "x"], "no patient 'x'"):
        done = command("ppg", "report", "live.jsonl", *extra, *given, cwd=tmp_path, status=2)
        assert cause in done.stderr
    assert sorted(each.name for each in tmp_path.iterdir()) == ["live.jsonl", "pulse.csv"]


@pytest.fixture
def report(archive, add, notes):
    def make(samples, rate_hz=100):
        patient, recording = add(str(len(archive.patients())), samples, rate_hz)
        context = Context(patient, similarity.Neighbours([], {}), notes)
        return Reporter(notes).make(archive, recording, None, context).html

    return make


def items(html, heading):
    return re.findall("<li[^>]*>(.*)</li>", section(html, heading))


@pytest.mark.parametrize(
    ("rhythm", "first", "note"),
    [
        ("bradycardia", r"Urgent: bradycardia, down to 3\d bpm, from 0:3\d", "sinus node"),
        ("pause", r"Urgent: the pulse paused for 4\.5 s at 0:3\d", "sinus node"),
        ("pulse_lost", r"Urgent: the pulse stopped for 4\d s, from 0:3\d", "emergency help"),
        ("run", r"Urgent: the pulse suggests tachyarrhythmia", "width of the QRS"),
    ],
)
def test_the_worst_finding_leads_has_the_first_strip_and_changes_the_advice(
    report, rhythm, first, note
):
    html = report(np.r_[simulate(rhythm, 100, 100), simulate("af", 60, 100)])
    assert re.match(first, items(html, "Diagnosis")[0])
    assert re.match(first, re.search("<figcaption>(.*?)<", html)[1])
    for fact in "lowest heart rate", "highest heart rate", "could not be judged", "cannot show":
        assert fact in section(html, "Diagnosis")
    assert "urgently" in items(html, "Recommendations")[0]
    assert note in section(html, "Recommendations")
    assert "Blood pressure is uncalibrated." in html


def test_a_pulse_that_stops_is_one_finding_and_no_pause_besides(report):
    diagnosis = section(report(simulate("pulse_lost", 100, 100)), "Diagnosis")
    assert "the pulse stopped" in diagnosis
    assert "the pulse paused" not in diagnosis


def test_a_pulse_that_ends_in_noise_is_not_reassuring(report):
    html = report(np.r_[simulate("sinus", 60, 100), np.random.default_rng(0).normal(size=1200)])
    assert "until the recording ends" in items(html, "Diagnosis")[0]
    assert "raised no alarm" not in html
    assert "urgently" not in report(simulate("sinus", 60, 100))


def test_a_real_heart_that_slows_and_stops(report, data):
    source = open_recording(data / "cinc2015" / "a796s.hea")
    html = report(np.concatenate([each for each, _ in source.pieces()]), source.rate_hz)
    assert items(html, "Diagnosis")[0].startswith("Urgent: ")
    assert re.search(r"bradycardia, down to [23]\d bpm", section(html, "Diagnosis"))


def test_thinning_keeps_a_short_run_in_a_long_recording():
    times_s, rates_bpm = np.arange(1.0, 43_201), np.full(43_200, 70.0)
    rates_bpm[20_000:20_012], rates_bpm[30_000], rates_bpm[:5000] = 173, 31, np.nan
    thinned_s, lows, highs = figures.envelope(times_s, rates_bpm)
    assert (len(thinned_s) <= 1501, np.nanmin(lows), np.nanmax(highs)) == (True, 31, 173)


@pytest.mark.parametrize("rhythm", ["sinus", "pulse_lost"])
def test_a_start_up_step_does_not_flatten_the_waveform(rhythm):
    samples = 9e4 + 100 * simulate(rhythm, 50, 25)[500:]
    samples[:8] = 0
    pulse, (low, high) = figures.levelled(np.arange(750) / 25, samples)
    assert 0.4 < np.ptp(pulse[75:]) / (high - low) < 1
