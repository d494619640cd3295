"""The wheel holds everything: unpacked outside the checkout, it runs the demo."""

import os
import subprocess
import sys
import zipfile

from tests.programs import ROOT, eventually, free_address, get, running


def test_the_wheel_runs_the_demo_and_leaves_the_users_data_alone(tmp_path):
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, ROOT], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
        packed = set(wheel.namelist())
    sources = (path for path in (ROOT / "browserwatch").rglob("*") if path.is_file() and path.suffix != ".pyc")
    assert {str(path.relative_to(ROOT)) for path in sources} <= packed

    (home := tmp_path / "work").mkdir()
    address, log = free_address(), tmp_path / "log"
    env = os.environ | {"PYTHONPATH": str(tmp_path / "installed"), "BROWSERWATCH_DATA": str(home / "data")}
    with running([sys.executable, "-m", "browserwatch", "demo", "--listen", address], log, cwd=home, env=env) as demo:
        eventually(lambda: "→" in log.read_text())
        assert 'browserwatch_value{monitor="espresso",value_name="price"}' in eventually(
            lambda: get(f"http://{address}/metrics")
        )
    assert (demo.returncode, list(home.iterdir())) == (0, [])
