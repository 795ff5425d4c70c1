"""The real app in headless Chromium."""

import http.client
import re
import shutil
import zipfile
from contextlib import closing
from urllib.parse import urlsplit

import numpy as np
import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from ppg_app.archive.store import open_archive
from ppg_signals.simulator import simulate
from ppg_training.data import datasets

NAME = "![x](http://127.0.0.1:9/x.png) <b>**Test**</b>"
expect.set_options(timeout=40_000)


@pytest.fixture
def app(start, tmp_path):
    def run(*arguments):
        archive = tmp_path / "archive.sqlite"
        process = start("ppg", "review", "--port", 0, "--archive", archive, *arguments)
        url = process.stdout.readline().strip()
        assert url, process.stderr.read()
        return process, url

    return run


@pytest.fixture
def page(needs):
    needs("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, asked = (
            browser.new_context(viewport={"width": 1300, "height": 1500}).new_page(),
            set(),
        )
        page.set_default_timeout(40_000)
        page.on("request", lambda request: asked.add(urlsplit(request.url)))
        yield page
        browser.close()
    elsewhere = [u for u in asked if u.netloc and (u.hostname != "127.0.0.1" or u.port == 9)]
    assert elsewhere == []


def settled(page, target):
    """A click is lost if the app redraws under it."""
    target.wait_for()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    return target


def click(page, name):
    settled(page, page.get_by_role("button", name=name, exact=True)).click()


def choose(page, label, option):
    settled(page, page.get_by_role("combobox", name=label)).click()
    page.get_by_role("option", name=option).click()


def open_page(page, name):
    settled(page, page.get_by_test_id("stRadio").get_by_text(name, exact=True)).click()


def register(page, url):
    page.goto(url)
    page.get_by_label("Patient id").fill("ward-7")
    page.get_by_label("Name", exact=True).fill(NAME)
    page.get_by_label("Age, years").fill("71")
    click(page, "Register")
    expect(page.get_by_text(f"ward-7: {NAME}").last).to_be_visible()


def upload(page, *files):
    settled(page, page.get_by_test_id("stFileUploader"))
    page.locator("input[type=file]").set_input_files(files)
    expect(page.get_by_test_id("stFileUploader").get_by_role("progressbar")).to_have_count(0)
    click(page, "Analyse")


def test_a_real_af_recording_is_reviewed_and_found_again_after_a_restart(app, page, data):
    record = next(
        row["record"]
        for row in datasets.assignments()
        if (row["dataset"], row["split"]) == ("mimic_perform_af", "test")
        and "non_af" not in row["record"]
    )
    process, url = app()
    register(page, url)
    upload(page, *(data / "mimic_perform_af").glob(f"{record}.*"))
    expect(page.get_by_text("has a label: atrial fibrillation")).to_be_visible()
    expect(page.get_by_label("Episode", exact=True)).to_have_value(
        re.compile(r"1\. From .* confidence")
    )
    click(page, "Make a report")
    report = page.frame_locator("iframe")
    expect(report.get_by_text("The pulse suggests atrial fibrillation").first).to_be_visible()

    process.kill()
    page.goto(app()[1])
    choose(page, "Patient", "ward-7")
    expect(page.get_by_label("Episode", exact=True)).to_have_value(
        re.compile(r"1\. From .* confidence")
    )
    open_page(page, "History")
    choose(page, "1 report", "The whole recording")
    expect(report.get_by_text(f"ward-7: {NAME}")).to_be_visible()
    expect(report.get_by_text("Age, years: 71")).to_be_visible()


def test_the_example_scrolls_gets_a_narrative_and_is_exported_and_deleted(app, page, endpoint):
    page.goto(app("--llm-url", endpoint.url, "--llm-model", "tiny")[1])
    click(page, "Try the simulated example")
    expect(page.get_by_text("of simulated signal")).to_be_visible()
    pictures = page.locator("img[src*='/media/']")
    expect(pictures).to_have_count(2)
    before = pictures.last.get_attribute("src")
    click(page, "Later")
    expect(pictures.last).not_to_have_attribute("src", before)
    assert endpoint.requests == []
    click(page, "Make a report")
    expect(page.frame_locator("iframe").get_by_text("by the language model tiny")).to_be_visible()

    open_page(page, "Patient")
    with page.expect_download() as download:
        click(page, "Export everything")
    assert re.fullmatch(r"Example-\d{4}-\d\d-\d\d\.zip", download.value.suggested_filename)
    assert "recording-1/report-1.html" in zipfile.ZipFile(download.value.path()).namelist()
    click(page, "Delete this patient")
    expect(page.get_by_role("dialog")).to_contain_text("Reports already made for other patients")
    click(page, "Delete for good")
    expect(page.get_by_role("heading", name="Register a patient")).to_be_visible()
    expect(page.get_by_text("a simulated patient")).to_have_text(re.compile("^Deleted the"))


def test_a_file_that_cannot_be_used_gets_its_cause(app, page, tmp_path):
    register(page, app()[1])
    (tmp_path / "counts.csv").write_text("1\n2\n3\n" * 500)
    upload(page, tmp_path / "counts.csv")
    expect(page.get_by_text("give it with the Sample rate field")).to_be_visible()
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(2200 * 2**20)
    page.locator("input[type=file]").set_input_files(tmp_path / "huge.csv")
    expect(page.get_by_text(re.compile("File must be .*GB or smaller")).first).to_be_attached()


def test_only_this_machine_and_its_own_pages_are_answered(app):
    process, url = app()
    port = urlsplit(url).port
    listening = [each.laddr for each in psutil.Process(process.pid).net_connections()]
    assert listening == [("127.0.0.1", port)]

    url, _, token = url.partition("/?token=")

    def answer(path, headers, secret=token):
        headers = headers | {"Cookie": f"ppg-review-{port}={secret}"}
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            connection.request("GET", path, headers=headers)
            with connection.getresponse() as response:
                return response

    socket = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": "13"}
    socket["Sec-WebSocket-Key"] = "c2l4dGVlbiBieXRlcyBvaw=="
    assert "frame-ancestors 'none'" in answer("/", {}).headers["Content-Security-Policy"]
    assert answer("/_stcore/stream", socket | {"Origin": url}).status == 101
    for foreign in (
        {"Origin": "https://example.org"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Origin": "null"},
        {"Host": f"example.org:{port}", "Origin": f"http://example.org:{port}"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert answer("/", foreign).status == 403
        assert answer("/_stcore/stream", socket | foreign).status == 403
    for secret in "", token[:-1]:
        for path in "/", f"/?token={secret}", "/media/a.png":
            assert answer(path, {}, secret).status == 403
        assert answer("/_stcore/stream", socket | {"Origin": url}, secret).status == 403


def saved(folder, name, rhythm="sinus"):
    np.savetxt(folder / name, simulate(rhythm, 100, 50, heart_rate_bpm=63))
    return folder / name


def add_recording(page, file, **fields):
    open_page(page, "Add a recording")
    rate = settled(page, page.get_by_label("Sample rate, Hz"))
    expect(rate).to_have_value("")
    for label, text in ({"Sample rate, Hz": "50"} | fields).items():
        page.get_by_label(label).fill(text)
        page.get_by_label(label).press("Enter")
    upload(page, file)
    expect(page.get_by_text("Read as: column 1; 50 Hz, as given; upright")).to_be_visible()


def test_findings_are_shown_and_found_and_a_reload_or_a_deletion_loses_nothing(app, page, tmp_path):
    register(page, app()[1])
    add_recording(
        page, saved(tmp_path, "slow.csv", "bradycardia"), **{"Cuff readings": "20=130/85"}
    )
    expect(page.get_by_text("cuff 130/85 at 0:20")).to_be_visible()
    expect(page.get_by_text("Urgent: bradycardia, down to 35").first).to_be_visible()
    expect(page.get_by_test_id("stMetric").filter(has_text="Lowest")).to_contain_text("35")
    start = page.get_by_test_id("stSliderThumbValue")
    settled(page, page.get_by_label("Go to a time")).fill("1:05")
    page.get_by_label("Go to a time").press("Enter")
    expect(start).to_have_text("65")
    choose(page, "Go to a finding", "Urgent: bradycardia")
    expect(start).to_have_text(re.compile(r"2\d"))

    add_recording(page, saved(tmp_path, "second.csv"))
    choose(page, "Recording", "slow.csv")
    expect(page.get_by_text("This recording has urgent findings")).to_be_visible()
    click(page, "Make a report")
    finding = page.frame_locator("iframe").get_by_text("Urgent: bradycardia").first
    expect(finding).to_be_visible()
    click(page, "Later")
    page.reload()
    expect(finding).to_be_visible()
    with page.expect_download() as download:
        click(page, "Download to print")
    assert re.fullmatch(r"ward-7-[-\d]{10}-report-1\.html", download.value.suggested_filename)
    page.screenshot(path=tmp_path / "recording.png", full_page=True)

    open_page(page, "History")
    settled(page, page.get_by_role("button", name="Delete this recording").first).click()
    expect(page.get_by_role("dialog")).to_contain_text("second.csv")
    click(page, "Delete for good")
    expect(page.get_by_text("Deleted the recording 2. second.csv")).to_be_visible()
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.reload()
    expect(page.get_by_role("button", name="Delete this recording")).to_have_count(1)


def test_a_patients_edits_are_never_lost_silently(app, page, tmp_path):
    def stored():
        with open_archive(tmp_path / "archive.sqlite") as archive:
            [patient] = archive.patients()
        return patient

    register(page, app()[1])
    open_page(page, "Patient")
    settled(page, page.get_by_label("Age, years")).fill("")
    page.get_by_label("Creatinine").fill("1,4")
    click(page, "Save")
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert stored().variables == {"creatinine_mg_dl": 1.4}

    other = page.context.new_page()
    other.goto(page.url)
    settled(other, other.get_by_label("Notes")).fill("from the second tab")
    page.get_by_label("Notes").fill("from the first tab")
    click(other, "Save")
    expect(other.get_by_text("Saved.")).to_be_visible()
    click(page, "Save")
    expect(page.get_by_text("Notes: from the second tab")).to_be_visible()
    expect(page.get_by_label("Notes")).to_have_value("from the first tab")
    page.get_by_label("Notes").fill("from both")
    click(page, "Save")
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert stored().notes == "from both"

    click(page, "Register a patient")
    settled(page, page.get_by_role("heading", name="Register a patient"))
    page.get_by_label("Patient id").fill("WARD-7")
    click(page, "Register")
    expect(page.get_by_text("already has the id ward-7")).to_be_visible()


def test_the_example_is_the_example_even_beside_a_real_file(app, page, tmp_path):
    page.goto(app()[1])
    click(page, "Try the simulated example")
    add_recording(page, saved(tmp_path, "real.csv"))
    expect(page.get_by_text("of simulated signal")).to_have_count(0)
    click(page, "Try the simulated example")
    expect(page.get_by_text("of simulated signal")).to_be_visible()
