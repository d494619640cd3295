from pathlib import Path

from procrastinate.schema import SchemaManager

from browserwatch.scheduling.job_queue import Job, open_queue
from browserwatch.storage.database import Database
from tests.postgres import ask


async def test_the_tables_of_an_older_procrastinate_are_upgraded_once(postgres):
    url = postgres.new_database()
    older = [one for one in sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql")) if one.name < "03.01"]
    for script in older:
        ask(url, script.read_text())
    ask(url, f"COMMENT ON TABLE procrastinate_jobs IS '{older[-1].name}'")
    async with Database(url) as database:
        for _ in range(2):
            async with open_queue(database) as queue:
                [job_id] = await queue.put([Job("http", {"m": "1"}, "slot")], "digest")
                await queue.cancel_waiting()
                assert (await queue.pop_finished(), (await queue.worker_stats()).workers) == ({job_id: False}, [])
