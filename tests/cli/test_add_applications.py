"""`add --find` on real applications."""

import pytest

from tests import applications


@pytest.mark.parametrize(
    ("application", "arguments", "value"),
    [
        # The first place that shows the number is the query itself.
        (applications.prometheus, ["1482.5", "--pick", "2"], 1482.5),
        (applications.alertmanager, ["Alertmanager"], "Alertmanager"),
        (applications.swagger_ui, ["2.7.1"], "2.7.1"),
        (applications.jupyterlab, ["inventory.txt"], "inventory.txt"),
        (applications.nicegui, ["$1,482.50"], 1482.5),
    ],
)
def test_it_gives_a_monitor_that_works(project, tmp_path, application, arguments, value):
    (folder := tmp_path / "application").mkdir()
    project.write({}, defaults={"timeout": 60})
    with application(folder) as url:
        project.run("add", url, "--find", *arguments)
        [checked] = project.json("check")
    assert list(checked["values"].values()) == [value]
