import json

import pytest

from ppg_app.reports import fact_check, similarity
from ppg_app.reports.evidence import Context, Evidence
from ppg_app.reports.narrator import Narrator
from ppg_app.reports.report import Reporter
from ppg_sdk import SettingError

KEY = "sk-not-a-real-key"
EVIDENCE = Evidence(
    {
        "Diagnosis": ["The pulse suggests atrial fibrillation: 2 episodes, 3 min 20 s in all."],
        "Evidence": ["Heart rate: median 104 bpm.", "84% has a label: sinus rhythm 45%."],
        "Interpretation": ["Frequent premature beats can give a pulse like it."],
        "Recommendations": ["The ESC guidelines want 30 s of ECG. [1]"],
    },
    ["ESC Congress News, 2020"],
    {},
)
GOOD = {"Evidence": "The median rate was 104 beats per minute, and 45 percent was sinus rhythm."}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (GOOD["Evidence"], None),
        ("Two episodes of AF were seen. The ESC guidelines want 30 s of ECG. [1]", None),
        ("The rate was 140 bpm.", "number 140 bpm"),
        ("The rate was 30 bpm.", "number 30 bpm"),
        ("The rate was 104.5.", "number 104.5"),
        ("There were three episodes.", "number 3 episodes"),
        ("The rate was ninety.", "number ninety"),
        ("Give 20 mg daily.", "number 20 mg"),
        ("It may be atrial flutter.", "names atrial flutter"),
        ("Ventricular fibrillation is likely.", "names ventricular fibrillation"),
        ("Runs of VT occur.", "names ventricular tachycardia"),
        ("See [2].", "cites '[2]'"),
        ("The AHA agrees.", "cites 'aha'"),
        ("See https://example.org/af", "cites 'https"),
        ("There is no sign of atrial fibrillation.", "denies atrial"),
        ("All is well.", "judges or advises"),
        ("The heart is healthy.", "judges or advises"),
        ("No ECG is needed.", "judges or advises"),
        ("Discharge the patient.", "judges or advises"),
    ],
)
def test_the_check_rejects_what_the_evidence_lacks(text, cause):
    objection = fact_check.objection(text, EVIDENCE)
    assert objection is None if cause is None else cause in objection


@pytest.fixture
def report(archive, add, notes, endpoint, monkeypatch):
    monkeypatch.setenv("PPG_LLM_KEY", KEY)
    patient, recording = add("id-4711", name="Private Name", file="private.csv", age_years=80)
    context = Context(patient, similarity.Neighbours([], {}), notes)

    def make(timeout_s=60):
        reporter = Reporter(notes, narrator=Narrator(endpoint.url, "tiny", timeout_s))
        made = reporter.make(archive, recording, None, context)
        assert "suggests atrial fibrillation" in made.html
        assert KEY not in made.html
        assert ("<em>" in made.html) == (made.refusal is None)
        return made

    return make


def test_the_model_gets_the_evidence_and_plot_and_no_identity(report, endpoint):
    assert report().refusal is None
    [(path, headers, body)] = endpoint.requests
    assert (path, headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert json.loads(body).keys() == {"model", "response_format", "messages"}
    assert "data:image/png;base64,iVBOR" in body
    assert "Age, years: 80" in body
    assert not any(secret in body for secret in ("id-4711", "Private Name", "private.csv", KEY))


def test_a_model_that_takes_no_images_is_asked_again_without(report, endpoint):
    endpoint.answer = lambda asked: (
        (500, b"") if "image_url" in str(asked) else (200, endpoint.echo(asked))
    )
    assert report().refusal is None
    assert len(endpoint.requests) == 2


def test_the_model_writes_only_after_the_evidence_whatever_else_it_offers(report, endpoint):
    verdict = dict.fromkeys(["Diagnosis", "Recommendations"], "The heart is healthy.")
    endpoint.answer = lambda asked: (200, verdict | {"Evidence": "The pulse was uneven."})
    html = report().html
    assert "healthy" not in html
    assert html.rindex("</figure>") < html.index("was uneven") < html.index("<h2>Interpretation")


def test_the_servers_reason_is_shown(report, endpoint):
    said = {"error": {"message": f"Unsupported value: 'strict' for key {KEY[:7]}***"}}
    endpoint.answer = lambda asked: (400, json.dumps(said).encode())
    assert report().refusal.endswith("400: Unsupported value: 'strict' for key [hidden]")


def test_markup_from_the_model_stays_text(report, endpoint):
    endpoint.answer = lambda asked: (200, endpoint.echo(asked) | {"Evidence": "<img src=x>"})
    assert "&lt;img src=x&gt;" in report().html


@pytest.mark.parametrize(
    ("status", "reply", "cause"),
    [
        (429, b"slow down", "a rate limit: slow down"),
        (401, f"{KEY} is wrong".encode(), "wrong or missing key"),
        (307, b"", "status 307"),
        (200, b"<html>", "not the explanation"),
        (200, b'{"choices": [{"message": {"content": null}}]}', "not the explanation"),
        (200, {"Diagnosis": "AF"}, "not the explanation"),
        (200, GOOD | {"Evidence": "\ud800"}, "not the explanation"),
        (200, GOOD | {"Evidence": KEY}, "holds the key"),
        (200, {"Evidence": "AF at 777 bpm."}, "number 777 bpm"),
    ],
)
def test_a_failure_gives_the_plain_report_and_the_reason(report, endpoint, status, reply, cause):
    endpoint.answer = lambda asked: (status, reply)
    made = report()
    assert cause in made.refusal
    assert cause in made.html
    assert len(endpoint.requests) == 1


def test_a_server_that_hangs_or_is_gone_loses_nothing(report, endpoint):
    endpoint.answer = lambda asked: (endpoint.closing.wait(60) and 200, b"")
    assert "did not answer in 0.2 s" in report(0.2).refusal
    endpoint.closing.set()
    endpoint.shutdown()
    endpoint.socket.close()
    assert "could not be reached" in report().refusal


@pytest.mark.parametrize(
    ("url", "model", "cause"),
    [
        ("localhost:8080", "m", "must start with"),
        ("https://user:word@example.org", "m", "no password"),
        ("http://example.org/v1", "m", "only over https"),
        ("http://localhost/v1", "", "--llm-model"),
    ],
)
def test_an_endpoint_that_would_leak_or_fail_is_refused_at_once(monkeypatch, url, model, cause):
    monkeypatch.setenv("PPG_LLM_KEY", KEY)
    with pytest.raises(SettingError, match=cause):
        Narrator(url, model)
