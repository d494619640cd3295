"""Takes one receiver's notices from the queue to the receiver, and records how that went."""

import logging
import math
from collections.abc import Callable
from dataclasses import replace

from browserwatch.model.text import counted
from browserwatch.notify import outbox, sending
from browserwatch.notify.message import MAX_PICTURES, Message, Receipt, SendError
from browserwatch.notify.outbox import QueuedNotice, QueueSummary
from browserwatch.notify.target import Target
from browserwatch.notify.timing import MAX_RETRY_AFTER, SendRate, aside_until, digest_at, unless_clock_went_back
from browserwatch.storage import locks
from browserwatch.storage.database import Connection, Database

log = logging.getLogger(__name__)

# A receiver that rejects this many notices in one `check` probably rejects everything.
_MAX_REJECTED_PER_FLUSH = 3


class Sender:
    """Sends to one receiver, one message at a time."""

    def __init__(self, name: str, target: Target, database: Database, clock: Callable[[], float]) -> None:
        self.name, self.target = name, target
        self._database, self._clock = database, clock
        self._rate = SendRate()
        self._log = logging.LoggerAdapter(log, {"receiver": name})
        # An outcome that the database has yet to take. Sending waits for it, or a full disk would repeat alerts.
        self._unrecorded: Callable[[Connection], None] | None = None

    def due_at(self, queue: QueueSummary) -> float:
        return min(self._due_times(queue, rate_limited=True))

    async def send_next(self, rate_limited: bool = True) -> SendError | Receipt | None:
        """Sends one message if one is due, and returns how that went."""
        async with self._database.lock(locks.of_receiver(self.name)):
            await self._record()
            # Read under the lock, as another process may just have sent it all.
            queue = (await self._database.read(outbox.queues, self.name)).get(self.name)
            in_line_at, aside_at = self._due_times(queue, rate_limited) if queue else (math.inf, math.inf)
            now = self._clock()
            if in_line := in_line_at <= now:
                batch = await self._database.read(outbox.next_in_line, self.name)
            else:
                up_to = max(now, queue.aside_until or now) if queue else now
                batch = await self._database.read(outbox.next_set_aside, self.name, up_to) if aside_at <= now else []
            if not batch:
                return None
            batch, outcome = await self._send(batch)
            self._handle_outcome(batch, outcome, in_line)
            await self._record()
            return outcome

    async def send_all(self) -> None:
        """Sends all that is due without pauses, up to the first failure that the rest would meet too."""
        rejected = 0
        while rejected < _MAX_REJECTED_PER_FLUSH and (outcome := await self.send_next(rate_limited=False)):
            if isinstance(outcome, SendError):
                if outcome.kind != "rejected":
                    return
                rejected += 1

    def _due_times(self, queue: QueueSummary, rate_limited: bool) -> tuple[float, float]:
        """Returns when the notices in line are due, and when those set aside are."""
        now, digest = self._clock(), self.target.receiver.digest
        not_before = unless_clock_went_back(queue.not_before, now)

        def allowed_at(urgent: bool) -> float:
            return max(not_before, self._rate.next_at(urgent, now) if rate_limited else 0)

        if queue.oldest is None:
            in_line_at = math.inf
        elif digest:
            in_line_at = max(
                allowed_at(True), digest_at(digest, unless_clock_went_back(queue.oldest, now), self.target.timezone)
            )
        else:
            in_line_at = allowed_at(queue.has_changes)
        if queue.aside_until is None:
            return in_line_at, math.inf
        return in_line_at, max(allowed_at(True), unless_clock_went_back(queue.aside_until, now))

    async def _send(self, batch: list[QueuedNotice]) -> tuple[list[QueuedNotice], SendError | Receipt | None]:
        """Sends the batch, and returns the part that was last tried with its outcome.

        A rejected message is halved, and a lone notice is then made brief. The outcome is None if every recipient who
        still needs the alert has been removed.
        """
        recipients = batch[0].recipients
        if recipients is not None:
            recipients = tuple(address for address in recipients if address in self.target.receiver.recipients)
            if not recipients:
                return batch, None
        changes_first = sorted(batch, key=lambda one: not _has_changes([one]))
        pictures = await self._database.read(outbox.pictures_of, changes_first[:MAX_PICTURES])
        digest = bool(self.target.receiver.digest)
        message = Message(tuple(one.notice for one in batch), pictures, digest, recipients=recipients)
        while True:
            try:
                return batch, await sending.send(message, self.target)
            except SendError as error:
                if error.kind != "rejected" or message.brief:
                    return batch, error
                self._log.warning("%s rejected a message, so a smaller one is tried. %s", self.name, error)
            if len(batch) > 1:
                batch = batch[: len(batch) // 2]
                message = replace(message, notices=message.notices[: len(batch)])
            else:
                message = replace(message, pictures={}, brief=True)

    def _handle_outcome(self, batch: list[QueuedNotice], outcome: SendError | Receipt | None, in_line: bool) -> None:
        """Logs the outcome, and prepares the write that `_record` will make."""
        now, ids = self._clock(), [one.id for one in batch]
        alerts = counted(sum(len(one.notice.alerts) for one in batch), "alert")
        error = outcome.error if isinstance(outcome, Receipt) else outcome
        recipients_left = outcome.refused if isinstance(outcome, Receipt) else batch[0].recipients
        # When the receiver as a whole is at fault, nothing is set aside, so that order is kept.
        stays_in_line = in_line and isinstance(outcome, SendError) and outcome.kind != "rejected"

        if isinstance(outcome, Receipt):
            self._rate.record_sent(_has_changes(batch), now)
            self._log.info("Sent %s to %s.", alerts, self.name)
            if outcome.warning:
                self._log.warning("%s: %s", self.name, outcome.warning)
        elif error and in_line:
            self._rate.record_failure(error.kind, now)
        if error:
            level = logging.WARNING if error.kind == "temporary" else logging.ERROR
            fate = "Kept in the queue" if stays_in_line else "Set aside to be tried again"
            self._log.log(level, "Sending to %s failed. %s %s: %s.", self.name, error, fate, alerts)

        def record(db: Connection) -> None:
            if error is None:
                (outbox.mark_sent if outcome else outbox.discard)(db, self.name, ids)
                return
            not_before = now + min(error.retry_after, MAX_RETRY_AFTER) if error.retry_after else 0
            outbox.mark_failed(db, self.name, str(error), error.kind != "temporary", not_before)
            if not stays_in_line:
                outbox.set_aside(db, ids, aside_until(error.kind, now), recipients_left)

        self._unrecorded = record

    async def _record(self) -> None:
        if self._unrecorded:
            await self._database.write(self._unrecorded)
            self._unrecorded = None


def _has_changes(batch: list[QueuedNotice]) -> bool:
    return any(alert.kind == "change" for one in batch for alert in one.notice.alerts)
