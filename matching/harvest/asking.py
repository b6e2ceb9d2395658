"""A harvest at work: several requests at a time, and no bad one that stops the rest."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, TypeVar

from django.db import connection, transaction

from matching.errors import Refused
from matching.harvest.clients import Clients
from matching.harvest.pending import Scope
from matching.jobs import Work
from matching.models import Source
from matching.sources.openalex import OpenAlex
from matching.sources.scopus import Scopus
from matching.sources.service import BadRequest, ServerTrouble

T = TypeVar("T")
R = TypeVar("R")
REQUESTS_AT_ONCE = 4
# So many failures in a row are the service's fault, and not the items'.
MAX_FAILURES_IN_A_ROW = 30


@dataclass
class Harvester:
    work: Work
    scope: Scope
    clients: Clients
    begun_at: datetime
    entitlement: list[str]
    counts: Counter[str]
    failures: dict[tuple[str, Any], str] = field(default_factory=dict)  # by kind and item
    status: tuple[str, int, int | None] = ("", 0, None)
    _failures_in_a_row: int = 0

    @property
    def client(self) -> Scopus | OpenAlex:
        return self.clients.scopus if self.scope.source == Source.SCOPUS else self.clients.openalex

    def report(self, activity: str, done: int, total: int | None) -> None:
        self.status = activity, done, total
        self.work.progress(*self.status)

    def count(self, **amounts: int) -> None:
        """Adds to the totals, which the job's row keeps for whoever resumes it."""
        self.counts.update(amounts)
        self.work.check(result={"entitlement": self.entitlement, "counts": self.counts})

    def ask(
        self, kind: str, request: Callable[[Sequence[T]], Iterable[R]], batches: Iterable[Sequence[T]]
    ) -> list[tuple[Sequence[T], list[R]]]:
        """Each batch with its answer. One that fails is halved until the item at fault is alone, in `failures`."""

        def in_thread(batch: Sequence[T]) -> list[tuple[Sequence[T], list[R]]]:
            try:
                return self._halving(kind, request, batch)
            finally:
                connection.close()

        pool = ThreadPoolExecutor(REQUESTS_AT_ONCE)
        try:
            answered = []
            for future in [pool.submit(in_thread, batch) for batch in batches]:
                while not wait([future], timeout=1).done:
                    self.work.progress(*self.status)
                answered += future.result()
                self.work.progress(*self.status)
            return answered
        finally:
            pool.shutdown(cancel_futures=True)

    def ask_each(self, kind: str, request: Callable[[T], R], items: Iterable[T]) -> dict[T, R]:
        answered = self.ask(kind, lambda batch: [request(batch[0])], ([item] for item in items))
        return {batch[0]: answer[0] for batch, answer in answered}

    def _halving(
        self, kind: str, request: Callable[[Sequence[T]], Iterable[R]], batch: Sequence[T]
    ) -> list[tuple[Sequence[T], list[R]]]:
        try:
            answer = list(request(batch))
        except (BadRequest, ServerTrouble) as problem:
            self._failures_in_a_row += 1
            if self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
                if isinstance(problem, ServerTrouble):
                    raise
                raise Refused(f"{MAX_FAILURES_IN_A_ROW} requests in a row failed. The last: {problem}") from None
            if len(batch) == 1:
                self.failures[kind, batch[0]] = str(problem)
                return []
            middle = len(batch) // 2
            return self._halving(kind, request, batch[:middle]) + self._halving(kind, request, batch[middle:])
        self._failures_in_a_row = 0
        return [(batch, answer)]

    @contextmanager
    def recording(self) -> Iterator[None]:
        """The transaction that ends a wave: what it found is written down as its stored answers are dropped."""
        with transaction.atomic():
            # A harvest of weeks outlives many restarts; only deaths with no progress between them count.
            self.work.check(lapses=0)
            yield
            for ledger in self.clients.ledgers.values():
                ledger.forget()
