"""Runs the real programs on loopback, with the shipped files. Only addresses, paths and waits are replaced."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

import yaml

from tests.receivers import HookServer, MailServer, free_port

T = TypeVar("T")
ROOT = Path(__file__).parents[2]
TOOLS = ROOT / ".venv" / "tools"
PATIENCE = 90
SMTP_PASSWORD = "password of the mail server"


def program(*names: str) -> str:
    path = f"{TOOLS}/bin:{TOOLS}/node_modules/.bin:{os.environ['PATH']}"
    found = next(filter(None, (shutil.which(name, path=path) for name in names)), None)
    assert found, f"{names[0]} is missing. Install prometheus and prometheus-alertmanager, and run .ci/deploy-tools."
    return found


def output_of(*command: str | Path, stdin: str = "") -> str:
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, cwd=ROOT, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def shipped(path: str) -> Any:
    return yaml.safe_load((ROOT / path).read_text())


def fetch(url: str, body: Any = None) -> str:
    """A GET or, with a body, a POST of JSON."""
    data = None if body is None else json.dumps(body).encode()
    request = Request(url, data, {"Content-Type": "application/json"})
    with build_opener(ProxyHandler({})).open(request, timeout=PATIENCE) as answer:
        return answer.read().decode()


def eventually(look: Callable[[], T], what: str) -> T:
    """The first true result. A server that isn't there yet gives a false one."""
    deadline, trouble = time.monotonic() + PATIENCE, None
    while time.monotonic() < deadline:
        try:
            if result := look():
                return result
        except OSError as error:
            trouble = error
        time.sleep(0.2)
    raise AssertionError(f"Waited in vain for {what}. {trouble or ''}")


@contextmanager
def running(command: list[Any], ready_url: str, environment: dict[str, str] | None = None) -> Iterator[None]:
    """Its output goes where the test's does, so pytest shows it on a failure."""
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, env=os.environ | (environment or {}))

    def is_ready() -> bool:
        assert process.poll() is None, f"{command[0]} ended with status {process.returncode}."
        return bool(fetch(ready_url))

    try:
        eventually(is_ready, ready_url)
        yield
    finally:
        process.terminate()
        try:
            process.wait(30)
        finally:
            process.kill()


@contextmanager
def browserwatch(config: Path, address: str) -> Iterator[None]:
    options = ["--config", config, "--data", config.parent / "data", "--listen", address]
    with running([sys.executable, "-m", "browserwatch", "run", *options], f"http://{address}/healthz"):
        yield


@dataclass(frozen=True)
class Prometheus:
    url: str

    def api(self, path: str, **parameters: Any) -> Any:
        try:
            return json.loads(fetch(f"{self.url}/api/v1/{path}?{urlencode(parameters)}"))["data"]
        except HTTPError as error:
            raise AssertionError(f"{parameters}: {error.read().decode()}") from None

    def query(self, expression: str) -> list[dict[str, Any]]:
        return self.api("query", query=expression)["result"]

    def wait_for(self, expression: str) -> list[dict[str, Any]]:
        return eventually(lambda: self.query(expression), expression)


@contextmanager
def prometheus(folder: Path, target: str, alertmanager: str | None = None) -> Iterator[Prometheus]:
    """Without an Alertmanager it evaluates no rules."""
    config = shipped("prometheus/prometheus.yml")
    config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    # The demo's job is left out, as it would ask this machine's DNS.
    config["scrape_configs"] = [job for job in config["scrape_configs"] if job["job_name"] == "browserwatch"]
    config["scrape_configs"][0]["static_configs"][0]["targets"] = [target]
    if alertmanager:
        config["alerting"]["alertmanagers"][0]["static_configs"][0]["targets"] = [alertmanager]
        shutil.copy(ROOT / "prometheus/rules.yml", folder)
    else:
        del config["alerting"], config["rule_files"]
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    address = f"127.0.0.1:{free_port()}"
    options = [f"--config.file={folder}/prometheus.yml", f"--storage.tsdb.path={folder}/tsdb", "--log.level=warn"]
    with running([program("prometheus"), *options, f"--web.listen-address={address}"], f"http://{address}/-/ready"):
        yield Prometheus(f"http://{address}")


@contextmanager
def alertmanager(folder: Path, slack: HookServer, mail: MailServer, authority: Path) -> Iterator[str]:
    """Yields its address."""
    (folder / "slack_webhook_url").write_text(slack.url)
    (folder / "smtp_password").write_text(SMTP_PASSWORD)
    text = (ROOT / "prometheus/alertmanager.yml").read_text().replace("/run/secrets", str(folder))
    config = yaml.safe_load(text.replace("mail.example.invalid:587", f"127.0.0.1:{mail.port}"))
    for route in (config["route"], *config["route"]["routes"]):
        route |= {"group_wait": "2s", "group_interval": "1s"}
    (folder / "alertmanager.yml").write_text(yaml.safe_dump(config))
    shutil.copy(ROOT / "prometheus/messages.tmpl", folder)
    address = f"127.0.0.1:{free_port()}"
    command = [
        program("prometheus-alertmanager", "alertmanager"),
        f"--config.file={folder}/alertmanager.yml",
        f"--storage.path={folder}/alertmanager",
        f"--web.listen-address={address}",
        "--cluster.listen-address=",
    ]
    with running(command, f"http://{address}/-/ready", {"SSL_CERT_FILE": str(authority)}):
        yield address
