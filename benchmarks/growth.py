"""Measures how a check's time grows with its page. Ten times the input should cost about ten times as much."""

from harness import check, project, report, serving

from browserwatch.model.values import show

ROWS = {"rows": ".row", "key": "b", "select": "i", "type": "number"}
CASES = {
    "a 5 MB page": ("words", 5_000_000, {"select": "body"}),
    "a page of 100,000 nodes, as text": ("nodes", 100_000, {"select": "body"}),
    "a page of 100,000 nodes, as 25,000 rows": ("nodes", 100_000, ROWS),
}


def seconds(port: int, kind: str, size: int, value: dict) -> float:
    with project({"big": {"url": f"http://127.0.0.1:{port}/{kind}/{size}", "values": {"v": value}}}) as folder:
        [result] = check(folder)
    assert len(show(result["values"]["v"])) > size / 2
    return result["seconds"]


def main() -> None:
    with serving() as port:
        for name, (kind, size, value) in CASES.items():
            whole, tenth = seconds(port, kind, size, value), seconds(port, kind, size // 10, value)
            report(f"{name}: {whole:.1f} s, against a tenth of it", whole / tenth, "times")


if __name__ == "__main__":
    main()
