from browserwatch.checks import store as check_store
from browserwatch.storage import history
from tests.storage.samples import store, timeline


async def test_pruning_spares_baselines_and_what_was_seen_lately(database):
    await store(database, "old", name="idle")
    await store(database, "a", "b", "c", "c", "c", "d")
    after = 0
    while after is not None:
        after = await database.write(history.prune, 5, after, step=2)
    assert [value for _, value, *_ in await timeline(database)] == ["c", "d"]
    assert (await database.read(check_store.load_prior_states, ["idle"]))[0].baseline == {"v": "old"}
