from browserwatch.actions import overview_queries
from tests.storage.samples import DOWN, store


async def test_a_long_series_comes_in_order_and_stops_at_its_limits(database):
    await store(database, *range(1, 71), DOWN)

    async def points(since=0, most=1000):
        return (await database.read(overview_queries.series, "m", [("v", "")], since, most, 10**6))["v", ""]

    assert await points() == [(number, number) for number in range(1, 71)]
    assert await points(most=2) == [(69, 69), (70, 70)]
    assert await points(since=68.5) == [(68.5, 68), (69, 69), (70, 70)]


async def test_the_latest_changes_are_the_same_for_few_monitors_and_for_many(database):
    for name in ("a", "b", "hidden"):
        await store(database, 1, 2, 3, name=name)
    many = {"a", "b", *map(str, range(300))}
    few, scanned = [await database.read(overview_queries.latest_changes, names, 3) for names in ({"a", "b"}, many)]
    assert few == scanned == [(6, "b"), (5, "b"), (3, "a")]


async def test_a_summary_says_whether_a_monitor_is_failing_and_when_it_changed(database):
    await store(database, "a", "b", name="changed")
    await store(database, DOWN, name="down")
    assert await database.read(overview_queries.check_summaries, ["changed", "down"]) == {
        "changed": (False, 2),
        "down": (True, None),
    }
