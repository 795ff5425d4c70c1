"""Serves the app to whoever started it, on this machine alone."""

import secrets
import socket

import streamlit
import uvicorn
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit.web import bootstrap

import ppg_command
from ppg_app.archive.store import open_archive
from ppg_app.review.pages import home
from ppg_app.review.pages.context import AppContext
from ppg_sdk import SettingError

LARGEST_UPLOAD_MB = 2000

_ADDRESS = "127.0.0.1"
_SETTINGS = {
    "browser.gatherUsageStats": False,
    "client.disableDataExport": True,  # its CSV would hand a name to a spreadsheet as a formula
    "client.showErrorLinks": False,
    "client.toolbarMode": "minimal",
    "global.developmentMode": False,
    "logger.level": "warning",
    "runner.magicEnabled": False,
    "server.address": _ADDRESS,
    "server.baseUrlPath": "",
    "server.fileWatcherType": "none",
    "server.headless": True,
    "server.maxUploadSize": LARGEST_UPLOAD_MB,
}
_POLICY = (
    "default-src 'self' 'unsafe-inline' 'wasm-unsafe-eval' data: blob:; frame-ancestors 'none'"
)


class OwnPagesOnly:
    """Refuses requests from other sites: by a script, a frame, or a name pointed at this machine.

    Streamlit's own check lets any local port in, and asks the internet for this machine's address.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = _POLICY
            await send(message)

        if scope["type"] == "lifespan" or _is_own(Headers(scope=scope)):
            await self._app(scope, receive, send_with_policy)
        else:
            text = "This app answers only its own pages. Type its address into the browser."
            await _refusal(scope, text)(scope, receive, send)


class SecretNeeded:
    """Other accounts on the machine can reach the port, but have not seen the printed address."""

    def __init__(self, app: ASGIApp, secret: str, port: int) -> None:
        self._app, self._secret, self._cookie = app, secret, f"ppg-review-{port}"

    def _is_secret(self, text: str | None) -> bool:
        return secrets.compare_digest((text or "").encode(errors="replace"), self._secret.encode())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        if scope["type"] != "lifespan":
            request = HTTPConnection(scope)
            if scope["type"] == "http" and self._is_secret(request.query_params.get("token")):
                query = request.url.remove_query_params("token").query
                answer = RedirectResponse(f"/?{query}".rstrip("?"), 303)
                answer.set_cookie(self._cookie, self._secret, httponly=True, samesite="strict")
            elif not self._is_secret(request.cookies.get(self._cookie)):
                answer = _refusal(scope, "Open the whole address that `ppg review` printed.")
        await answer(scope, receive, send)


def _refusal(scope: Scope, text: str) -> ASGIApp:
    return PlainTextResponse(text, 403) if scope["type"] == "http" else WebSocketClose()


def _is_own(headers: Headers) -> bool:
    host = headers.get("host", "")
    return (
        host.partition(":")[0] in (_ADDRESS, "localhost")
        and headers.get("origin") in (None, f"http://{host}")
        and headers.get("sec-fetch-site") in (None, "none", "same-origin")
    )


def serve(context: AppContext, port: int) -> None:
    def page() -> None:
        home.show(context)

    with open_archive(context.archive_file):  # this refuses one that cannot be used
        ppg_command.note(f"The archive is {context.archive_file}.")
    try:
        listener = socket.create_server((_ADDRESS, port))
    except OSError as error:
        raise SettingError(f"port {port} cannot be used: choose another with --port") from error
    port = listener.getsockname()[1]
    bootstrap.load_config_options(_SETTINGS | {"server.port": port})
    secret = secrets.token_urlsafe(24)
    guards = [Middleware(OwnPagesOnly), Middleware(SecretNeeded, secret, port)]
    app = streamlit.App(page, middleware=guards)
    print(f"http://{_ADDRESS}:{port}/?token={secret}", flush=True)
    ppg_command.note("Open that address in a browser. Ctrl-C stops the app.")
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)
    uvicorn.Server(config).run([listener])
