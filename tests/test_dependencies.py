"""What the source imports is declared, and what the image installs is pinned to match."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.programs import ROOT

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
EXTRAS = [
    one for extra, some in PYPROJECT["project"]["optional-dependencies"].items() if extra != "dev" for one in some
]
DECLARED = {"image": PYPROJECT["project"]["dependencies"] + EXTRAS, "build": PYPROJECT["build-system"]["requires"]}


def imported_packages():
    for path in (ROOT / "browserwatch").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_every_package_that_the_source_imports_is_declared():
    # An extra may bring a package of its own: psycopg[pool] is psycopg-pool.
    declared = {
        canonicalize_name(name)
        for one in map(Requirement, DECLARED["image"])
        for name in (one.name, *(f"{one.name}-{extra}" for extra in one.extras))
    }
    providers = packages_distributions()
    third_party = set(imported_packages()) - sys.stdlib_module_names - {"browserwatch"}
    assert {
        name for name in third_party if declared.isdisjoint(map(canonicalize_name, providers.get(name, ())))
    } == set()


@pytest.mark.parametrize("file", DECLARED)
def test_the_pinned_versions_have_hashes_and_satisfy_pyproject(file):
    text = (ROOT / f".ci/requirements/{file}.txt").read_text()
    lines = [line for line in text.replace("\\\n", "").splitlines() if not line.startswith("#")]
    pins = [re.fullmatch(r"([\w.-]+)==(\S+)(?: ; [^/]+?)?(?: +--hash=sha256:\w{64})+", line) for line in lines]
    assert all(pins), "Each line must be an exact version with its hashes, and name no registry."

    def is_satisfied(wanted):
        versions = [pin[2] for pin in pins if pin[1] == canonicalize_name(wanted.name)]
        return versions and all(version in wanted.specifier for version in versions)

    assert [one for one in DECLARED[file] if not is_satisfied(Requirement(one))] == [], "Run `make pins`."
