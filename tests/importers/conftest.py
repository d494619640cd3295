import json

import pytest

from browserwatch.config.load import load_text
from browserwatch.config.writing import to_yaml
from browserwatch.importers import formats
from browserwatch.importers.assemble import assemble


class ImportedFile:
    """An import, and what its YAML loads as."""

    def __init__(self, path):
        self.result = assemble(formats.read(path))
        self.notes = "\n".join(self.result.notes)
        self.yaml = to_yaml(self.result.monitors, self.result.receivers)
        self.config = load_text(self.yaml, variables={name: one.value for name, one in self.result.variables.items()})
        self.monitors = self.config.monitors

    @property
    def only(self):
        [monitor] = self.monitors.values()
        return monitor


@pytest.fixture
def imported(tmp_path):
    """Imports a path, or a file with the given bytes, text or JSON."""

    def read(content):
        if isinstance(content, dict):
            content = json.dumps(content)
        if not isinstance(content, str | bytes):
            return ImportedFile(content)
        (tmp_path / "input").write_bytes(content.encode() if isinstance(content, str) else content)
        return ImportedFile(tmp_path / "input")

    return read


@pytest.fixture
def names_that_alert(watcher):
    """Checks monitors along the real path, and gives the names of those that alert."""

    def check(monitors):
        verdicts = {record.monitor: record.verdict for record in watcher.check_all(list(monitors.values()))}
        assert not {name: one.state.failure for name, one in verdicts.items() if one.status == "failed"}
        return {name for name, verdict in verdicts.items() if verdict.alerts}

    return check
