"""Loopback stand-ins for Slack, webhooks and mail servers. Each runs on a thread of its own, inside `with`."""

import email
import email.policy
import json
import ssl
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from email.message import EmailMessage
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Generic, Self, TypeVar

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.programs import free_port

T = TypeVar("T")
WAIT_SECONDS = 30


class Recorder(Generic[T]):
    """Collects what a server receives, for a test on another thread."""

    def __init__(self) -> None:
        self.received: list[T] = []
        self._arrival = threading.Condition()

    def wait_for(self, count: int, timeout: float = WAIT_SECONDS) -> list[T]:
        """Blocks until that many have arrived, and returns all so far."""
        with self._arrival:
            arrived = self._arrival.wait_for(lambda: len(self.received) >= count, timeout)
        assert arrived, f"{len(self.received)} of {count} arrived"
        return list(self.received)

    def _record(self, item: T) -> None:
        with self._arrival:
            self.received.append(item)
            self._arrival.notify_all()


@dataclass(frozen=True)
class Answer:
    """A response that a HookServer is to give."""

    status: int = 200
    body: str | dict[str, Any] = "ok"
    headers: dict[str, str] = field(default_factory=dict)
    # The answer is held back until this is set.
    after: threading.Event | None = None


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict[str, str]
    body: bytes
    at: float

    @property
    def json(self) -> Any:
        return json.loads(self.body)


class HookServer(Recorder[Request]):
    """Records every POST. It gives the scripted answers in turn, and after them whatever `answer` returns."""

    def __init__(self, *script: Answer) -> None:
        super().__init__()
        self.script = deque(script)
        self.answer = lambda request: Answer()
        hook = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                request = Request(self.path, dict(self.headers), body, time.perf_counter())
                answer = hook.script.popleft() if hook.script else hook.answer(request)
                hook._record(request)
                if answer.after:
                    answer.after.wait(WAIT_SECONDS)
                is_json = isinstance(answer.body, dict)
                content = (json.dumps(answer.body) if is_json else answer.body).encode()
                headers = {"Content-Type": "application/json" if is_json else "text/plain", **answer.headers}
                self.send_response(answer.status)
                for name, value in {**headers, "Content-Length": str(len(content))}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content)

            def log_message(self, *_: Any) -> None:
                """Keeps the tests' output clean."""

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.token = "s3cr3tT0kenOfTheHook"
        self.url = f"{self.origin}/services/{self.token}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()


@dataclass(frozen=True)
class Mail:
    recipients: list[str]
    raw: bytes
    encrypted: bool
    # The name that the client gave in EHLO.
    greeting: str = ""

    @property
    def message(self) -> EmailMessage:
        return email.message_from_bytes(self.raw, policy=email.policy.default)

    @property
    def subject(self) -> str:
        return str(self.message["Subject"])

    @property
    def text(self) -> str:
        return self.message.get_body(("plain",)).get_content()

    @property
    def html(self) -> str:
        return self.message.get_body(("html",)).get_content()


class MailServer(Recorder[Mail]):
    """Records the mail that it accepts. `refuse` maps addresses to replies; `script` holds replies to DATA."""

    def __init__(
        self,
        security: str = "none",
        tls: ssl.SSLContext | None = None,
        password: str | None = None,
        smtputf8: bool = True,
    ) -> None:
        super().__init__()
        self.refuse: dict[str, str] = {}
        self.script: deque[str] = deque()
        self.port = free_port()
        self.settings = {"host": "127.0.0.1", "port": self.port, "security": security, "from": "watch@example.com"}
        options: dict[str, Any] = {"none": {}, "tls": {"ssl_context": tls}, "starttls": {"tls_context": tls}}[security]
        if password:
            options["authenticator"] = lambda *given: AuthResult(
                success=given[-1].password == password.encode(), handled=False
            )
        self._controller = Controller(
            self, "127.0.0.1", self.port, server_hostname="mail.test", enable_SMTPUTF8=smtputf8, **options
        )

    def __enter__(self) -> Self:
        self._controller.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._controller.stop()

    async def handle_RCPT(self, server: Any, session: Any, envelope: Any, address: str, options: Any) -> str:
        if address not in self.refuse:
            envelope.rcpt_tos.append(address)
        return self.refuse.get(address, "250 OK")

    async def handle_DATA(self, server: Any, session: Any, envelope: Any) -> str:
        if self.script:
            return self.script.popleft()
        encrypted = server.transport.get_extra_info("ssl_object") is not None
        self._record(Mail(envelope.rcpt_tos, envelope.original_content, encrypted, session.host_name))
        return "250 Queued"
