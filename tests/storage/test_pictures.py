from browserwatch.storage import pictures


async def test_the_oldest_pictures_make_room(database):
    for entry_id in range(1, 6):
        await database.write(pictures.save, "m", entry_id, b"1234", max_bytes=10)
    assert [n for n in range(1, 6) if await database.read(pictures.load, "m", n)] == [4, 5]
