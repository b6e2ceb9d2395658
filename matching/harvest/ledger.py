"""The rate limit and the stored answers, in the database so that every worker and command shares them."""

import time
import zlib
from hashlib import sha256

import msgspec
from django.db import transaction
from django.utils import timezone
from xxhash import xxh3_128_hexdigest

from matching.database import chunks
from matching.models import Quota, StoredAnswer
from matching.sources.service import HOUR, Answer, Api, QuotaSpent

# Requests are spaced a little wider than the limit, since they do not all take as long to arrive.
MARGIN = 1.05
MAX_QUEUE_SECONDS = 60


class DatabaseLedger:
    """One client's ledger. Quotas belong to a key, so a new key is not kept waiting for the old one's."""

    def __init__(self, source: str, key: str = "") -> None:
        self._source = source
        self._fingerprint = sha256(key.encode()).hexdigest()[:8]
        self._used: set[str] = set()

    def take_turn(self, api: Api) -> None:
        with transaction.atomic():
            quota, _ = Quota.objects.select_for_update().get_or_create(name=self._name(api))
            now = time.time()
            if quota.remaining == 0 and quota.resets and quota.resets > now:
                raise QuotaSpent(api, quota.resets)
            # A turn far ahead was handed out before the clock was set back.
            turn = quota.next_turn if now < quota.next_turn < now + MAX_QUEUE_SECONDS else now
            quota.next_turn = turn + MARGIN / api.per_second
            quota.save(update_fields=["next_turn"])
        time.sleep(max(0, turn - time.time()))

    def note_quota(self, api: Api, remaining: int | None, resets: float | None) -> None:
        latest = time.time() + api.period_days * 24 * HOUR
        Quota.objects.filter(name=self._name(api)).update(remaining=remaining, resets=resets and min(resets, latest))

    def remaining(self, api: Api) -> int | None:
        """What the service last said is left of the present period's quota."""
        current = Quota.objects.filter(name=self._name(api), resets__gt=time.time())
        return current.values_list("remaining", flat=True).first()

    def recall(self, request: str) -> Answer | None:
        self._used.add(self._hash(request))
        content = StoredAnswer.objects.filter(request=self._hash(request)).values_list("content", flat=True).first()
        return Answer(*msgspec.json.decode(zlib.decompress(content))) if content else None

    def keep(self, request: str, answer: Answer) -> None:
        content = zlib.compress(msgspec.json.encode(answer), 1)
        row = StoredAnswer(self._hash(request), self._source, timezone.now(), content)
        StoredAnswer.objects.bulk_create([row], ignore_conflicts=True)

    def forget(self) -> None:
        """Drops the answers used so far. Call it in the transaction that records what they said."""
        for chunk in chunks(self._used):
            StoredAnswer.objects.filter(request__in=chunk).delete()
        self._used.clear()

    def _name(self, api: Api) -> str:
        return f"{api.title} {self._fingerprint}"

    def _hash(self, request: str) -> str:
        return xxh3_128_hexdigest(f"{self._source} {request}".encode())
