import asyncio

from browserwatch.storage.batches import Batcher
from browserwatch.storage.database import DatabaseError


async def results_of(handle, items):
    return await asyncio.gather(*map(Batcher(handle), items), return_exceptions=True)


async def test_only_the_items_at_fault_get_the_error():
    calls = []

    async def invert(numbers):
        calls.append(numbers)
        return [1 / number for number in numbers]

    numbers = [0 if at in (7, 300) else at + 1 for at in range(400)]
    results = await results_of(invert, numbers)
    assert [at for at, result in enumerate(results) if isinstance(result, ZeroDivisionError)] == [7, 300]
    assert all(result == 1 / number for result, number in zip(results, numbers, strict=True) if number)
    assert len(calls) < 40


async def test_a_batch_is_not_split_in_an_outage():
    calls, error = [], DatabaseError("Full.", is_transient=True)

    async def refuse(items):
        calls.append(items)
        raise error

    assert (await results_of(refuse, "abc"), calls) == ([error] * 3, [["a", "b", "c"]])
