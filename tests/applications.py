"""Real web applications, written by others on different frameworks, served on loopback.

`make test` installs them. Each function takes a scratch folder and is a context manager that yields a page's address.
"""

import gzip
import json
import os
import re
import shutil
import sys
from contextlib import contextmanager
from urllib.request import Request, urlopen

from tests.programs import ROOT, eventually, free_address, get, running

INSTALLED = ROOT / ".venv" / "applications"

NICEGUI_APP = """
import sys
from nicegui import ui

@ui.page("/")
async def index():
    label = ui.label("Connecting")
    ui.table(rows=[{"item": "Beans", "kg": 12.5}, {"item": "Filters", "kg": 0.75}], row_key="item")
    await ui.context.client.connected()
    label.text = "Stock value: $1,482.50"

ui.run(host="127.0.0.1", port=int(sys.argv[1]), show=False, reload=False)
"""

STREAMLIT_APP = """
import time
import streamlit as st

st.title("Operations")
st.metric("Queue", 12)
time.sleep(3)  # a slow query
st.metric("Replicas", 4)
st.warning("Replica 2 is behind")
"""

DASH_APP = """
import pathlib, sys
from dash import Dash, Input, Output, dcc, html

app = Dash(__name__)
app.layout = html.Div([html.H1("Orders"), dcc.Store(id="day", data=1), html.P("0", id="open"), html.P("…", id="state")])

@app.callback(Output("open", "children"), Output("state", "children"), Input("day", "data"))
def count(day):
    return pathlib.Path("orders.txt").read_text(), "On time"

app.run(host="127.0.0.1", port=int(sys.argv[1]))
"""

DJANGO_APP = """
import base64, sys
import django
from django.conf import settings
from django.core.management import call_command

contrib = [f"django.contrib.{name}" for name in ("admin", "auth", "contenttypes", "sessions", "messages")]
processors = [f"django.contrib.{name}.context_processors.{name}" for name in ("auth", "messages")]
settings.configure(
    SECRET_KEY="test", ALLOWED_HOSTS=["*"], ROOT_URLCONF="__main__", STATIC_URL="/static/",
    INSTALLED_APPS=[*contrib, "django_otp", "django_otp.plugins.otp_totp"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "site.db"}},
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware", "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware", "django_otp.middleware.OTPMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[{
        "BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True,
        "OPTIONS": {"context_processors": [*processors, "django.template.context_processors.request"]},
    }],
)
django.setup()

from django.contrib.auth.models import User
from django.urls import path
from django_otp.admin import OTPAdminSite

call_command("migrate", verbosity=0, skip_checks=True)
user = User.objects.create_superuser("member", password="right password")
user.totpdevice_set.create(name="phone", key=base64.b32decode(sys.argv[2]).hex(), tolerance=0)
urlpatterns = [path("admin/", OTPAdminSite("admin").urls)]
call_command("runserver", sys.argv[1], use_reloader=False, skip_checks=True)
"""


@contextmanager
def _served(folder, address, path, *command, **env):
    with running(command, folder / "application.log", cwd=folder, env=os.environ | env):
        eventually(lambda: get(f"http://{address}{path}"), seconds=180)
        yield f"http://{address}{path}"


def prometheus(folder):
    """jQuery. The page draws the result of a query, with the time that it took."""
    address = free_address()
    (folder / "prometheus.yml").write_text("{}")
    options = "--config.file=prometheus.yml", "--storage.tsdb.path=tsdb", f"--web.listen-address={address}"
    return _served(folder, address, "/classic/graph?g0.expr=vector(1482.5)&g0.tab=1", "prometheus", *options)


@contextmanager
def alertmanager(folder):
    """Elm. It lists one alert."""
    address, assets = free_address(), (INSTALLED / "alertmanager-assets.go").read_text()
    for name, packed in re.findall(
        r'"/static/([^"]+)": &\w+.CompressedFileInfo\{.*?\[\]byte\("(.*?)"\)', assets, re.DOTALL
    ):
        (file := folder / "ui" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(gzip.decompress(bytes.fromhex(packed.replace("\\x", ""))))
    (folder / "alertmanager.yml").write_text("route: {receiver: none}\nreceivers: [{name: none}]")
    options = "--config.file=alertmanager.yml", "--storage.path=state", "--web.ui-path=ui", "--cluster.listen-address="
    with _served(folder, address, "/", "prometheus-alertmanager", *options, f"--web.listen-address={address}") as url:
        alert = {
            "labels": {"alertname": "BeansLow"},
            "startsAt": "2020-01-01T00:00:00Z",
            "endsAt": "2099-01-01T00:00:00Z",
        }
        urlopen(
            Request(f"{url}api/v2/alerts", json.dumps([alert]).encode(), {"Content-Type": "application/json"})
        ).close()
        yield url


def swagger_ui(folder):
    """React."""
    address, root = free_address(), folder / "swagger"
    shutil.copytree(INSTALLED / "node_modules" / "swagger-ui-dist", root)
    paths = {f"/{name}": {"get": {"summary": f"List the {name}", "responses": {}}} for name in ("beans", "filters")}
    (root / "api.json").write_text(
        json.dumps({"openapi": "3.0.0", "info": {"title": "Pantry", "version": "2.7.1"}, "paths": paths})
    )
    (root / "swagger-initializer.js").write_text(
        "onload = () => SwaggerUIBundle({url: 'api.json', dom_id: '#swagger-ui', validatorUrl: null})"
    )
    host, port = address.split(":")
    return _served(root, address, "/", sys.executable, "-m", "http.server", "--bind", host, port)


def jupyterlab(folder):
    """Lumino. It polls for ever and holds a socket open."""
    address, files = free_address(), folder / "files"
    files.mkdir()
    (files / "inventory.txt").write_text("Beans")
    os.utime(files / "inventory.txt", (1e9, 1e9))
    host, port = address.split(":")
    return _served(
        *(folder, address, "/lab?reset", str(INSTALLED / "bin" / "jupyter-lab"), "--allow-root", "--no-browser"),
        *(f"--ip={host}", f"--port={port}", "--IdentityProvider.token=", f"--ServerApp.root_dir={files}"),
        # So that it contacts nothing outside.
        *("--LabApp.extension_manager=readonly", "--LabApp.news_url=None"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        HOME=str(folder),
    )


def nicegui(folder):
    """Vue and Quasar. Its figure arrives over a socket."""
    address = free_address()
    (folder / "pantry.py").write_text(NICEGUI_APP)
    command = str(INSTALLED / "bin" / "python"), "pantry.py", address.split(":")[1]
    # It takes this variable to mean that its own test plugin is in charge.
    return _served(folder, address, "/", "env", "-u", "PYTEST_CURRENT_TEST", *command)


def streamlit(folder):
    """React. Its script runs on the server, and sends the page piece by piece over a socket."""
    address = free_address()
    (folder / "operations.py").write_text(STREAMLIT_APP)
    host, port = address.split(":")
    options = f"--server.address={host}", f"--server.port={port}", "--server.headless=true"
    command = str(INSTALLED / "bin" / "streamlit"), "run", "operations.py", "--browser.gatherUsageStats=false"
    return _served(folder, address, "/", *command, *options, HOME=str(folder))


def django_otp(folder, secret):
    """Django's admin site behind django-otp, which takes each code once and only in its own 30 seconds."""
    address = free_address()
    (folder / "members.py").write_text(DJANGO_APP)
    return _served(folder, address, "/admin/", str(INSTALLED / "bin" / "python"), "members.py", address, secret)


def dash(folder):
    """React. Its callback answers 500 until the folder has an orders.txt."""
    address = free_address()
    (folder / "orders.py").write_text(DASH_APP)
    return _served(folder, address, "/", str(INSTALLED / "bin" / "python"), "orders.py", address.split(":")[1])
