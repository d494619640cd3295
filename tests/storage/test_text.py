from hypothesis import example, given
from hypothesis import strategies as st

from browserwatch.checks import store as check_store
from browserwatch.model.errors import Failure, SlowDown
from browserwatch.notify import outbox
from browserwatch.storage import history
from browserwatch.storage.text import storable_parameters, without_surrogates
from tests.storage.samples import store

AWKWARD = "caf\udce9 \0 \ud800"


@given(st.text(st.characters(exclude_categories=())))
@example(AWKWARD)
def test_any_text_becomes_storable_and_keeps_its_other_characters(text):
    [stored] = storable_parameters([text])
    assert b"\0" not in stored.encode()
    for old, new in zip(text, stored, strict=True):
        assert new == ("\ufffd" if old == "\0" or "\ud800" <= old <= "\udfff" else old)


def test_surrogates_are_found_at_any_depth():
    def nested(text):
        return {text: [SlowDown("network", text, 1), (frozenset([text]), b"\xff", None)]}

    assert without_surrogates(nested("\udce9")) == nested("\ufffd")


async def test_values_keys_messages_and_alerts_are_stored_whatever_they_hold(database):
    await store(database, AWKWARD, {AWKWARD: 1.0}, *[Failure("unsupported", AWKWARD)] * 3)
    [known] = await database.read(check_store.load_prior_states, ["m"])
    assert known.baseline == {"v": {"caf\ufffd \0 \ufffd": 1.0}}
    assert known.state.failure == Failure("unsupported", "caf\ufffd \0 \ufffd")
    assert (await database.read(history.list_entries, "m"))[-1].failure.message == "caf\ufffd \ufffd \ufffd"
    assert (await database.read(outbox.receiver_statuses))["team"].pending == 2
