"""`add --find` on real applications."""

import json

import pytest
import yaml

from tests import applications

# Puts a new sibling before the block that shows a text and before its ancestors, and changes every hashed class.
# A table's cell gets one only with CELLS, and that has no heading.
REDESIGN = r"""
const all = [...document.body.querySelectorAll("*:not(script, textarea)")];
const shown = all.findLast((one) => !one.matches("span") && one.textContent.includes(TEXT));
for (let at = shown; at !== document.body; at = at.parentElement) {
  const tag = at.matches("td") ? "td" : "div";
  if (CELLS || tag !== "td") at.before(Object.assign(document.createElement(tag), { textContent: "New: 7 more" }));
}
for (const one of all) {
  for (const name of [...one.classList]) if (/^[a-z]+-?\d\w{4,}$/.test(name)) one.classList.replace(name, name + "z");
}
"""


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
def test_it_gives_a_monitor_that_works_before_and_after_a_redesign(project, tmp_path, application, arguments, value):
    (folder := tmp_path / "application").mkdir()
    project.write({}, defaults={"timeout": 60})
    with application(folder) as url:
        project.run("add", url, "--find", *arguments)
        [added] = yaml.safe_load(project.file.read_text())["monitors"].values()
        script = REDESIGN.replace("TEXT", json.dumps(arguments[0]))
        monitors = {"added": added, "redesigned": added | {"steps": [{"script": script.replace("CELLS", "false")}]}}
        expected = {"added": [value], "redesigned": [value]}
        if application is applications.prometheus:
            monitors["shifted"] = added | {"steps": [{"script": script.replace("CELLS", "true")}], "timeout": 15}
            expected["shifted"] = "not_found"
        project.write(monitors, defaults={"timeout": 60})
        checks = project.json("check", status=int("shifted" in monitors))
    read = {one["monitor"]: list(one["values"].values()) or one["error"]["reason"] for one in checks}
    assert read == expected, added
