"""The real app in headless Chromium."""

import http.client
import re
import shutil
import zipfile
from contextlib import closing
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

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
        page, asked = browser.new_page(viewport={"width": 1300, "height": 1500}), set()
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
    expect(report.get_by_text("The pulse suggests atrial fibrillation")).to_be_visible()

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
    assert "recording-1/report-1.html" in zipfile.ZipFile(download.value.path()).namelist()
    page.get_by_text("Delete this patient").click()
    click(page, "Delete for good")
    expect(page.get_by_role("heading", name="Register a patient")).to_be_visible()
    expect(page.get_by_text("a simulated patient")).to_have_count(0)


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

    def answer(path, headers):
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
