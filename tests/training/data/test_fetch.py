import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
import requests
import vitaldb

from ppg_signals.simulator import simulate
from ppg_training.data import datasets
from ppg_training.data.fetching.download import download
from ppg_training.data.fetching.fetch import fetch
from ppg_training.errors import DataError

BODY = np.random.default_rng(0).bytes(300_000)


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        if (body := server.body(self.path)) is None:
            return self.send_error(404)
        version, start = f'"{hashlib.md5(body).hexdigest()}"', 0
        if server.ranges and self.headers["If-Range"] == version:
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
        self.send_response(206 if start else server.status)
        self.send_header("ETag", version)
        self.send_header("Content-Type", server.kind)
        self.send_header("Content-Length", str(len(body) - start))
        self.end_headers()
        server.sent.append(len(piece := body[start:][: server.cut_after]))
        self.wfile.write(piece)
        return None

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Publisher) as found:
        found.body, found.cut_after, found.ranges, found.sent = lambda path: BODY, None, True, []
        found.kind, found.url = "application/octet-stream", f"http://127.0.0.1:{found.server_port}"
        found.status = 200
        threading.Thread(target=found.serve_forever, args=[0.01]).start()
        yield found
        found.shutdown()


def interrupted(server, file):
    server.cut_after = 200_000
    with pytest.raises(DataError, match="again to resume"):
        download(requests.Session(), server.url, file)
    assert not file.exists()
    server.cut_after = None
    return file


def test_an_interrupted_download_resumes(server, tmp_path):
    download(requests.Session(), server.url, interrupted(server, tmp_path / "a.dat"))
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [BODY]
    assert server.sent[1] < 110_000


def test_a_file_that_changed_meanwhile_is_fetched_whole(server, tmp_path):
    file = interrupted(server, tmp_path / "a.dat")
    server.body = lambda path: BODY[::-1]
    download(requests.Session(), server.url, file)
    assert file.read_bytes() == BODY[::-1]


def test_a_server_with_no_ranges_starts_again(server, tmp_path):
    server.ranges = False
    download(requests.Session(), server.url, file := interrupted(server, tmp_path / "a.dat"))
    assert file.read_bytes() == BODY


def test_a_wrong_checksum_or_a_login_page_leaves_nothing(server, tmp_path):
    with pytest.raises(DataError, match="checksum"):
        download(requests.Session(), server.url, tmp_path / "a.dat", md5="0" * 32)
    server.kind = "text/html; charset=utf-8"
    with pytest.raises(DataError, match="web page"):
        download(requests.Session(), server.url, tmp_path / "a.dat")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [(202, b"", "answered 202"), (202, b"queued", "answered 202"), (200, b"", "empty file")],
)
def test_a_reply_that_is_not_the_file_leaves_nothing(server, tmp_path, status, body, cause):
    server.status, server.body = status, lambda path: body
    with pytest.raises(DataError, match=cause):
        download(requests.Session(), server.url, tmp_path / "a.dat")
    assert not list(tmp_path.iterdir())


def zipped(*names):
    with zipfile.ZipFile(stored := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, "1 2 3")
    return stored.getvalue()


def test_an_archive_is_unpacked_into_its_own_folder_alone(server, tmp_path):
    server.body = lambda path: zipped("Data File/0_subject/2_1.txt", "Data File/../outside")
    with pytest.raises(DataError, match="outside"):
        list(fetch("ppg_bp", tmp_path, server.url))
    assert (tmp_path / "ppg_bp" / "0_subject" / "2_1.txt").read_text() == "1 2 3"
    assert not (tmp_path / "outside").exists()


def test_ppg_bp_comes_from_the_host_that_serves_scripts(server, tmp_path):
    server.body = {"/ndownloader.figshare.com/files/9441097": zipped("Data File/a.txt")}.get
    list(fetch("ppg_bp", tmp_path, server.url))
    assert (tmp_path / "ppg_bp" / "a.txt").exists()


def test_fetched_operations_are_read_and_partial_ones_are_not(command, server, tmp_path):
    pulse = simulate("sinus", 60, 500, heart_rate_bpm=75).astype("f4")
    file = vitaldb.VitalFile()
    file.dtstart, file.dtend = 1.7e9, 1.7e9 + 60
    for name, samples in ("PLETH", pulse), ("ART", 70 + 50 * (pulse - pulse.min()) / np.ptp(pulse)):
        file.add_track(f"SNUADC/{name}", [{"dt": 1.7e9, "val": samples}], srate=500)
    file.to_vital(str(tmp_path / "case.vital"))
    files = {"vital": (tmp_path / "case.vital").read_bytes(), "csv": b"caseid,age,sex,bmi\n"}
    server.body, server.cut_after = lambda path: files[path.rpartition(".")[2]], 1000
    arguments = "data", "fetch", "vitaldb", "marsh", "--data", tmp_path, "--mirror", server.url

    done = command("ppg-train", *arguments, status=2)
    assert "/physionet.org/files/vitaldb/1.0.0/vital_files/0001.vital" in done.stderr
    assert "marsh: by hand" in done.stdout
    with pytest.raises(DataError, match="vitaldb record 1"):
        datasets.load(tmp_path, "vitaldb", "validation")

    server.cut_after = None
    command("ppg-train", *arguments)
    recording = datasets.load(tmp_path, "vitaldb", "validation")[0]
    assert recording.heartbeats.rate_bpm(10, 50) == pytest.approx(75, abs=3)
    assert recording.arterial.pressure_mmhg(60) == pytest.approx((118, 72), abs=6)
    requests_made = len(server.sent)
    command("ppg-train", *arguments)
    assert len(server.sent) == requests_made


def test_a_database_s_own_list_names_its_records(server, tmp_path):
    server.body = lambda path: b"100\n101\n" if path.endswith("RECORDS") else b"x"
    assert list(fetch("beat_annotations", tmp_path, server.url))[-1] == (14, 14)
    assert (tmp_path / "beat_annotations" / "afdb" / "101.qrs").exists()
