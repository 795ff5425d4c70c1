import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ppg_app import demo
from ppg_app.archive.analysis import Analysis
from ppg_app.archive.records import Patient
from ppg_app.archive.store import open_archive
from ppg_app.reports import guidelines
from ppg_signals.files import Source


@pytest.fixture
def archive(tmp_path):
    with open_archive(tmp_path / "archive.sqlite") as opened:
        yield opened


@pytest.fixture
def add(archive):
    """A patient with one recording, which is the demo's unless samples are given."""

    def run(patient_id, samples=None, rate_hz=100, name="", file="a.csv", **variables):
        patient = archive.save_patient(Patient(patient_id, name, f"About {name}", variables))
        pieces = demo.source().pieces if samples is None else lambda: iter([(samples, 1.0)])
        source = Source("ppg", rate_hz, "as given", pieces)
        return patient, archive.add_recording(patient, Analysis(file, source))

    return run


@pytest.fixture(scope="session")
def notes():
    return guidelines.read(None, [])


class Endpoint(ThreadingHTTPServer):
    """`answer` takes a request's JSON, and gives a status and a narrative or raw bytes."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.closing = [], threading.Event()
        self.answer = lambda request: (200, self.echo(request))

    @staticmethod
    def echo(request):
        content = request["messages"][-1]["content"]
        sections = json.loads(content if isinstance(content, str) else content[0]["text"])
        return {"Evidence": " ".join(sections["Evidence"])}

    def handle_error(self, request, address):
        """A client that gave up is no fault."""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.requests.append((self.path, self.headers, body))
        status, reply = self.server.answer(json.loads(body))
        if isinstance(reply, dict):
            reply = json.dumps({"choices": [{"message": {"content": json.dumps(reply)}}]}).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(reply)))
        self.send_header("Location", f"{self.server.url}/elsewhere")
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()
