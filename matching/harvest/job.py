"""The harvest itself, and starting one."""

import logging
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from matching.errors import Refused, Rejected
from matching.harvest.asking import Harvester
from matching.harvest.clients import connected
from matching.harvest.entitlement import describe_entitlement
from matching.harvest.moves import follow_moves
from matching.harvest.papers import fetch_papers
from matching.harvest.pending import BY_DOI, DEFAULT_SINCE, NEVER, References, Scope
from matching.harvest.references import fetch_references
from matching.harvest.sightings import look_up_orcids, search_names, settle_sightings
from matching.jobs import Postpone, Work, submit
from matching.links import changing_links, refresh_links
from matching.models import Academic, Coverage, Job, Run, Source, StoredAnswer
from matching.papers.reading import default_source, paper_counts
from matching.registry.pairs import read_pairs
from matching.sources import openalex, scopus
from matching.sources.service import Unavailable

logger = logging.getLogger(__name__)
ANSWERS_KEEP = timedelta(days=30)
EARLIEST_YEAR = 1900
MAX_LISTED_FAILURES = 1000


def profiles_in_pairs(path: Path, name: str) -> tuple[list[str], list[Rejected]]:
    """The profiles of a file in the gold standard's layout, and its bad rows."""
    file = read_pairs(path, name)
    return list(dict.fromkeys(row.profile for row in file.rows)), file.rejected


def harvest_arguments(
    source: str | None = None,
    *,
    pairs: Sequence[str] | None = None,
    references: str = References.OPENALEX,
    since: int | None = None,
    refresh: bool = False,
) -> dict[str, Any]:
    """What `harvest`, `start_harvest` and `estimate_harvest` take: these options, checked, with their defaults."""
    source = source or (Source.OPENALEX.value if pairs and all(map(openalex.is_id, pairs)) else default_source())
    if source not in Source.values or references not in list(References):
        raise Refused(_("The source, or the choice of references, is not one that LEAD knows."))
    if since is not None and not EARLIEST_YEAR <= since <= date.today().year:
        raise Refused(_("The first year must lie between %s and this year.") % EARLIEST_YEAR)
    if pairs is None and not Academic.objects.exists():
        raise Refused(_("There is nobody to look for: import a registry first."))
    if pairs is not None and not any(map(scopus.is_id if source == Source.SCOPUS else openalex.is_id, pairs)):
        raise Refused(_("The file of pairs holds no %s profile.") % Source(source).label)
    if source == Source.OPENALEX and references in (References.UNDECIDED, References.COMPLETE):
        raise Refused(_("Scopus references belong to Scopus papers; OpenAlex papers come with their own."))
    if references == References.UNDECIDED and not Run.objects.current(source):
        raise Refused(_("No run has left anything undecided yet: link first."))
    covered = Coverage.objects.filter(source=source).values_list("since", flat=True).first()
    return {
        "source": source,
        "pairs": None if pairs is None else list(pairs),
        "references": str(references),
        "since": since or covered or DEFAULT_SINCE,
        "refresh": refresh,
    }


def lane(source: str) -> str:
    return f"harvest-{source}"


def start_harvest(arguments: dict[str, Any], requested_by: str = "") -> Job:
    """Hands a harvest to the workers."""
    with connected(arguments["source"]), transaction.atomic():
        if Job.objects.filter(lane=lane(arguments["source"]), state__in=Job.OPEN).exists():
            raise Refused(_("A harvest of this source is already under way."))
        return submit(harvest, arguments, lane=lane(arguments["source"]), requested_by=requested_by)


def planned(source: str, pairs: list[str] | None, references: str, since: int, refresh: bool) -> tuple[Scope, Coverage]:
    """A harvest's scope, and the source's coverage, not yet saved, once it has begun."""
    now = timezone.now()
    coverage = Coverage.objects.filter(source=source).first() or Coverage(source=source, since=since)
    refresh_under_way = coverage.begun_at is not None and coverage.begun_at == coverage.stale_before
    if (refresh and not refresh_under_way) or since < coverage.since:
        coverage.stale_before = coverage.begun_at = now
    coverage.since, coverage.begun_at = since, coverage.begun_at or now
    choice = References(references) if source == Source.SCOPUS else References.NONE
    return Scope(source, pairs, choice, since, coverage.stale_before or NEVER), coverage


def harvest(work: Work, **arguments: Any) -> dict[str, Any]:
    """The job. It parks when a service cannot be asked, and takes `harvest_arguments`."""
    if work.job.result is not None:  # A resumed refresh has already marked what is stale.
        arguments["refresh"] = False
    scope, coverage = planned(**arguments)
    so_far = work.job.result or {"entitlement": _require_entitlement(work, scope), "counts": {}}
    work.check(result=so_far)
    with changing_links():
        first = not Coverage.objects.filter(source=scope.source).exists()
        coverage.save()
        if first:  # Everyone without a profile is now "not fetched yet".
            refresh_links(scope.source)
    expired = max(timezone.now() - ANSWERS_KEEP, scope.stale_before)
    StoredAnswer.objects.filter(source=scope.source, received_at__lt=expired).delete()
    with connected(scope.source) as clients:
        harvester = Harvester(
            work, scope, clients, coverage.begun_at or NEVER, so_far["entitlement"], Counter(so_far["counts"])
        )
        try:
            _do_stages(harvester)
            if harvester.failures:  # Many a failure was the service's bad minute.
                harvester.failures.clear()
                _do_stages(harvester)
        except Unavailable as pause:
            logger.warning("%s. The harvest waits, and goes on by itself.", pause)
            raise Postpone(datetime.fromtimestamp(pause.until, UTC), str(pause)) from None
    Coverage.objects.filter(source=scope.source).update(begun_at=None)
    return _summary(harvester)


def _require_entitlement(work: Work, scope: Scope) -> list[str]:
    """Only at the start, when someone is there to read it. Later a lost subscription is waited for."""
    work.progress("Checking the key")
    entitlement = describe_entitlement(scope.source)
    if not entitlement["usable"]:
        raise Refused(" ".join(entitlement["sentences"]))
    if scope.references in BY_DOI and not (other := describe_entitlement(Source.OPENALEX))["usable"]:
        hint = _("References come from OpenAlex unless you choose complete ones from Scopus, or none.")
        raise Refused(" ".join([*other["sentences"], hint]))
    return list(entitlement["sentences"])


def _do_stages(harvester: Harvester) -> None:
    for stage in (look_up_orcids, search_names, fetch_papers, settle_sightings, follow_moves, fetch_references):
        stage(harvester)


def _summary(harvester: Harvester) -> dict[str, Any]:
    counted = (
        *("names", "seeds_from_orcid", "profiles", "papers_added", "papers_given_references"),
        *("profiles_merged", "profiles_split", "profiles_gone", "cases_reopened"),
    )
    failures = [
        {"kind": kind, "item": item if isinstance(item, str) else " ".join(item), "reason": reason}
        for (kind, item), reason in harvester.failures.items()
    ]
    return {
        "source": harvester.scope.source,
        "entitlement": harvester.entitlement,
        **{name: harvester.counts[name] for name in counted},
        "papers": paper_counts()[harvester.scope.source],
        "not_fetched": len(failures),
        "failures": failures[:MAX_LISTED_FAILURES],
    }
