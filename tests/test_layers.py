"""Imports run one way."""

import re

import pytest

from tests.programs import ROOT

MIDDLE = {"config", "reading", "history", "alerts", "metrics"}
MAY_IMPORT = {"core": set(), "demo": set(), "service": MIDDLE, "web": MIDDLE | {"service"}} | dict.fromkeys(
    MIDDLE, frozenset()
)
OWNERS = {"playwright": "reading", "peewee": "history", "prometheus_client": "metrics", "typer": "cli"}


def imports(layer):
    folder = ROOT / "browserwatch" / layer
    sources = "\n".join(
        path.read_text() for path in (folder.rglob("*.py") if folder.is_dir() else [folder.with_suffix(".py")])
    )
    return set(re.findall(r"^\s*(?:from|import) ([\w.]+)", sources, re.MULTILINE))


@pytest.mark.parametrize("layer", sorted(MAY_IMPORT))
def test_a_layer_imports_only_what_lies_below_it(layer):
    names = imports(layer)
    assert {name.split(".")[1] for name in names if name.startswith("browserwatch.")} <= {
        layer,
        "core",
        *MAY_IMPORT[layer],
    }
    assert {OWNERS.get(name.split(".")[0], layer) for name in names} == {layer}
