"""Measures stored checks a second with `engine: http`, on one host."""

from harness import check, checks_per_second, get, project, report, serving, timed

MONITORS = 5000


def main() -> None:
    with serving() as port:
        value = {"price": {"json": "$.price", "type": "number"}}
        monitors = {f"m{n}": {"url": f"http://127.0.0.1:{port}/data/{n}"} for n in range(MONITORS)}
        with project(monitors, defaults={"engine": "http", "every": 1, "values": value}) as folder:
            report("http, check, first pass", MONITORS / timed(lambda: check(folder)), "checks/s")
            get(f"http://127.0.0.1:{port}/advance")
            results = []
            report("http, check, a tenth changed", MONITORS / timed(lambda: results.extend(check(folder))), "checks/s")
            assert sum(result["status"] == "changed" for result in results) == MONITORS // 10
            report("http, run", checks_per_second(folder, warm_up=4, seconds=10), "checks/s")


if __name__ == "__main__":
    main()
