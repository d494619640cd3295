"""Finds Chromium and starts it."""

import asyncio
import logging
import os
import shutil
import sys
from contextlib import suppress

from playwright.async_api import Browser, Error, Playwright, async_playwright

from browserwatch.core.settings import BrowserSettings
from browserwatch.core.text import one_line

log = logging.getLogger(__name__)

# The headless shells come first: they cost about a third of the full browser.
_ON_PATH = (
    "chromium-headless-shell",
    "chrome-headless-shell",
    "headless_shell",
    "chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
)
_INSTALL = (sys.executable, "-m", "playwright", "install", "--only-shell", "chromium")
_INSTALL_SECONDS = 600
_NOT_INSTALLED = (
    "No Chromium was found, and the download failed. Run `sudo apt-get install chromium-headless-shell` "
    f"or `{' '.join(_INSTALL)}`, or name one in `browser.executable`."
)

# Chromium heeds only the last such list, so this one repeats what matters of Playwright's.
_DISABLED_FEATURES = (
    "AimEnabled",
    "AutofillServerCommunication",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsUpgrades",
    "LensOverlay",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PaintHolding",
    "PreconnectToSearch",
    "ThirdPartyStoragePartitioning",
    "Translate",
    # These spend CPU to feel quicker: a loader thread, a new frame for each page, a spare process for each tab.
    "BackgroundResourceFetch",
    "RenderDocument",
    "SpareRendererForSitePerProcess",
)
_FLAGS = (
    "--disable-gpu",
    "--disable-domain-reliability",
    "--no-pings",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    # A tab keeps its process from one site to the next. Tabs never share one, as each has a context of its own.
    "--renderer-process-limit=1",
    # Pages live for a second or so: compiling them harder is wasted, and their garbage should go early.
    "--js-flags=--no-maglev,--single-threaded-gc,--initial-old-space-size=8",
    "--window-size=100,100",
    f"--disable-features={','.join(_DISABLED_FEATURES)}",
)
_LEAN_FLAGS = ("--blink-settings=imagesEnabled=false", "--disable-remote-fonts")


class NoBrowser(Exception):
    """Chromium can't be found or started, which is no page's fault."""


class Launcher:
    def __init__(self, settings: BrowserSettings) -> None:
        self._settings = settings
        # Chromium refuses to sandbox itself as root.
        self.sandboxed = os.geteuid() != 0
        self._has_tried_installing = False
        self._one_at_a_time = asyncio.Lock()

    async def launch(self, playwright: Playwright, lean: bool) -> Browser:
        if self._settings.endpoint:
            return await self._connect(playwright, self._settings.endpoint)
        async with self._one_at_a_time:  # so that the second knows what the first found out
            return await self._start(playwright, lean)

    async def _start(self, playwright: Playwright, lean: bool) -> Browser:
        executable = find_executable(self._settings)
        while True:
            try:
                return await playwright.chromium.launch(
                    executable_path=executable,
                    args=[*_FLAGS, *(_LEAN_FLAGS if lean else ())],
                    chromium_sandbox=self.sandboxed,
                    # The service stops the browser itself, and takes SIGHUP to mean reload.
                    handle_sigint=False,
                    handle_sigterm=False,
                    handle_sighup=False,
                )
            except Error as error:
                if "Executable doesn't exist" in error.message:
                    if self._has_tried_installing:
                        raise NoBrowser(_NOT_INSTALLED) from None
                    self._has_tried_installing = True
                    await _install()
                elif self.sandboxed and _is_about_the_sandbox(error.message):
                    log.warning("This system doesn't let Chromium use its sandbox, so it runs without one.")
                    self.sandboxed = False
                else:
                    raise NoBrowser(_why_not(executable, error.message)) from None

    async def _connect(self, playwright: Playwright, endpoint: str) -> Browser:
        try:
            return await playwright.chromium.connect_over_cdp(endpoint)
        except Error as error:
            raise NoBrowser(
                f"The Chromium at `browser.endpoint` doesn't answer: {error.message.splitlines()[0]}. "
                "Start it with --remote-debugging-port, or remove the setting."
            ) from None


async def start_driver() -> Playwright:
    # The driver is a large Node program, which starts in half the time from compiled code.
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111 (never raises)
    os.environ.setdefault("NODE_COMPILE_CACHE", f"{cache}/browserwatch/driver")
    return await async_playwright().start()


def find_executable(settings: BrowserSettings) -> str | None:
    """None stands for Playwright's own."""
    if settings.executable is None:
        return next(filter(None, map(shutil.which, _ON_PATH)), None)
    if found := shutil.which(os.path.expanduser(settings.executable)):  # noqa: PTH111 (a bare name must stay bare)
        return found
    raise NoBrowser(f"`browser.executable` is {settings.executable}, which is not a program. Correct or remove it.")


def _is_about_the_sandbox(message: str) -> bool:
    complaints = (
        "sandboxing failed",
        "No usable sandbox",
        "SUID sandbox",
        "new namespace",
        "zygote_host",
        "credentials.cc",
    )
    return any(complaint in message for complaint in complaints)


def _why_not(executable: str | None, message: str) -> str:
    said = [line.partition("[err]")[2] for line in message.splitlines() if "[err]" in line] or message.splitlines()
    return (
        f"{executable or 'Chromium'} did not start: {one_line(said[0], 300)}. If libraries are missing, run "
        f"`sudo {sys.executable} -m playwright install-deps chromium`; or name another in `browser.executable`."
    )


async def _install() -> None:
    log.warning("No Chromium was found. Downloading Playwright's headless shell, which is needed only once.")
    quiet = asyncio.subprocess.DEVNULL
    process = await asyncio.create_subprocess_exec(*_INSTALL, stdout=quiet, stderr=quiet)
    try:
        with suppress(TimeoutError):
            await asyncio.wait_for(process.wait(), _INSTALL_SECONDS)
    finally:
        if process.returncode is None:
            process.kill()
