"""Tries a built image with buildah, as its own user and with a read-only /config. `.ci/image` runs this."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from tests.deploy.pages import drawn_by_script, site
from tests.deploy.programs import output_of
from tests.programs import eventually, free_port, get

MONITORS = """
monitors:
  tea:
    url: http://SHOP/
    every: 2s
    values:
      name: h1
      price: {select: .price, type: number}
"""


class Container:
    def __init__(self, image: str, folder: Path) -> None:
        self.settings = json.loads(output_of("buildah", "inspect", "--type", "image", image))["Docker"]["config"]
        self.name = output_of("buildah", "from", "--pull-never", image).strip()
        # It shares this machine's network.
        self.address = f"127.0.0.1:{free_port()}"
        self._options = [f"--env=BROWSERWATCH_LISTEN={self.address}", "--env=BROWSERWATCH_LOG_FORMAT=json"]
        for name, mode in (("config", "ro"), ("data", "rw"), ("tmp", "rw")):
            (folder / name).mkdir()
            os.chown(folder / name, *map(int, self.settings["User"].split(":")))
            self._options.append(f"--volume={folder / name}:/{name}:{mode}")

    def command(self, *words: str) -> list[str]:
        return ["buildah", "run", *self._options, self.name, "--", *words]

    def is_healthy(self) -> bool:
        check = self.command(*self.settings["Healthcheck"]["Test"][1:])
        return subprocess.run(check, capture_output=True).returncode == 0


def try_confinement(container: Container) -> None:
    user = output_of(*container.command("id", "-u")).strip()
    assert user != "0"
    search = "find / /config -xdev -writable ! -type l -prune -print 2>/dev/null; true"
    writable = set(output_of(*container.command("sh", "-c", search)).split())
    assert writable <= {"/data", "/tmp", "/var/tmp", "/run/lock"}, writable
    for language in ("en", "ru", "zh-cn", "ja", "ko"):
        assert output_of(*container.command("fc-list", f":lang={language}")), f"No font covers {language}."
    print(f"user:   {user}, who can write only to {', '.join(sorted(writable))}")


def try_a_check(container: Container) -> None:
    result = json.loads(output_of(*container.command(*container.settings["Entrypoint"], "check", "--json")))
    assert (result["status"], result["values"]) == ("first", {"name": "緑茶", "price": 12.5}), result
    print(f"check:  {result['values']}")


def try_the_service(container: Container, log: Path, pages: dict[str, str]) -> None:
    assert not container.is_healthy(), "The health check passes with no service."
    command = container.command(*container.settings["Entrypoint"], *container.settings["Cmd"])
    with log.open("w") as output, subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=output) as buildah:
        try:
            pages["/"] = pages["/"].replace("12.50", "9.75")
            line = 'browserwatch_value{monitor="tea",value_name="price"} 9.75'
            eventually(lambda: line in get(f"http://{container.address}/metrics"))
            assert container.is_healthy()
        finally:
            os.kill(init_under(buildah.pid) or buildah.pid, signal.SIGTERM)
    assert buildah.returncode == 0, log.read_text()
    print(f"scrape: {line}\nhealth: fails before the start, passes after; SIGTERM ends it with status 0")
    entries: list[dict[str, Any]] = [json.loads(entry) for entry in log.read_text().splitlines()]
    assert not [entry for entry in entries if entry["level"] == "error"], entries
    # The kernel gives no user namespace to a process in a chroot, which is how buildah runs it here.
    [fallback] = {entry["message"] for entry in entries if "sandbox" in entry["message"]}
    print(f"log:    {fallback}")


def init_under(pid: int) -> int | None:
    """The process that an engine would signal."""
    return next((child.pid for child in psutil.Process(pid).children(recursive=True) if child.name() == "tini"), None)


def print_size(container: Container) -> None:
    root = output_of("buildah", "mount", container.name).strip()
    unpacked = int(output_of("du", "--summarize", "--bytes", root).split()[0])
    packed = int(output_of("sh", "-c", 'tar -C "$0" -c . | gzip | wc -c', root))
    print(f"size:   {unpacked / 1e6:.0f} MB, or {packed / 1e6:.0f} MB compressed")


def main(image: str) -> None:
    pages = {"/": drawn_by_script("<h1>緑茶</h1><p class=price>€12.50</p>")}
    with TemporaryDirectory() as temporary, site(pages.get) as shop:
        folder = Path(temporary)
        container = Container(image, folder)
        try:
            (folder / "config/monitors.yaml").write_text(MONITORS.replace("SHOP", shop))
            try_confinement(container)
            try_a_check(container)
            try_the_service(container, folder / "log", pages)
            print_size(container)
        finally:
            output_of("buildah", "rm", container.name)


if __name__ == "__main__":
    main(sys.argv[1])
