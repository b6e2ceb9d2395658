"""How many requests and days a harvest will take. Nothing is asked of any service, and nothing is stored."""

from collections import Counter
from collections.abc import Mapping
from math import ceil
from typing import Any

from django.db.models import Count

from matching.harvest.clients import apis
from matching.harvest.job import planned
from matching.harvest.pending import BY_DOI, NEVER, References, Scope
from matching.harvest.references import keys_lacking
from matching.models import FetchedPaper, Profile, Source
from matching.papers.reading import paper_counts
from matching.sources import openalex, scopus

Part = FetchedPaper.Part
# The LEAD paper's one published field has 12,912 papers for 271 seeds; the country has a million for 61,288 people.
PAPERS_A_PROFILE = 48
NATIONAL_PROFILES = 61_288
NATIONAL_SHARING = NATIONAL_PROFILES * PAPERS_A_PROFILE / 1_000_000
ENOUGH_TO_LEARN_FROM = 200  # fetched profiles
# Guesses.
PROFILES_A_NAME = 1.3
NAMES_A_QUERY = 15
PAGES_A_QUERY = 1.5
SHARE_WITH_LONG_AUTHOR_LISTS = 0.015
OPENALEX_AUTHORS_AN_ACADEMIC = 25
SHARE_NOT_AMONG_STAFF = 0.2


def estimate_harvest(arguments: dict[str, Any]) -> dict[str, Any]:
    """`apis` holds each API's requests and days. For Scopus, the same follows for two other ways of doing it."""
    scope, _ = planned(**arguments)
    wanted = scope.profiles()
    unfetched = len(set(wanted) - scope.fetched_profiles())
    to_search = scope.academics_to_search()
    names, orcids = to_search.count(), scope.orcids_to_look_up().count()
    without_id = scope.without_id(to_search).count()
    profiles = unfetched + round(without_id * PROFILES_A_NAME + (names - without_id) * (PROFILES_A_NAME - 1))
    listed, papers = _papers_of(profiles, scope.source)
    result = {"source": scope.source, "names": names, "profiles": profiles, "papers": papers}

    if scope.source == Source.OPENALEX:
        credits = _openalex_name_credits(scope) + (orcids + listed) / openalex.PAGE
        return result | _cost({"openalex": credits})

    base = Counter[str]()
    base["orcid"] = orcids
    base["author_search"] = ceil(names / NAMES_A_QUERY * PAGES_A_QUERY)
    base["search"] = ceil(profiles / scopus.PROFILES_A_QUERY + listed / scopus.PAGE + papers / scopus.PAPERS_A_REQUEST)
    base["abstract"] = round(papers * SHARE_WITH_LONG_AUTHOR_LISTS)
    stored = paper_counts()[scope.source] if scope.stale_before == NEVER or not unfetched else 0
    by_doi, from_scopus = (
        papers + max(stored - FetchedPaper.objects.filter(part=part, at__gte=fresh).count(), 0)
        for part, fresh in ((Part.OPENALEX_REFERENCES, scope.stale_before), (Part.SCOPUS_REFERENCES, NEVER))
    )
    complete = base | Counter(abstract=from_scopus)
    chosen = complete if scope.references == References.COMPLETE else base.copy()
    if scope.references in BY_DOI:
        chosen["openalex"] = ceil(by_doi / openalex.PAGE)
    if scope.references == References.UNDECIDED:
        chosen["abstract"] += len(keys_lacking(scope, Part.SCOPUS_REFERENCES, scope.undecided_profiles()))
    one_by_one = {"author_search": without_id, "search": max(profiles, listed / scopus.PAPERS_A_REQUEST)}
    others = {"complete_references": _cost(complete), "one_by_one": _cost(one_by_one | {"abstract": from_scopus})}
    return result | _cost(chosen) | others


def _papers_of(profiles: int, source: str) -> tuple[int, int]:
    """The papers of so many profiles: counted for each profile, and each counted once."""
    fetched = Profile.objects.filter(source=source, fetched_at__isnull=False).count()
    if fetched >= ENOUGH_TO_LEARN_FROM:
        papers = profiles * paper_counts()[source] / fetched
        return round(papers * NATIONAL_SHARING), round(papers)
    # The more of the country, the more papers its profiles share.
    sharing = 1 + (NATIONAL_SHARING - 1) * min(profiles / NATIONAL_PROFILES, 1)
    return profiles * PAPERS_A_PROFILE, round(profiles * PAPERS_A_PROFILE / sharing)


def _openalex_name_credits(scope: Scope) -> float:
    searching = openalex.CREDITS_A_NAME
    listing = OPENALEX_AUTHORS_AN_ACADEMIC / openalex.PAGE + SHARE_NOT_AMONG_STAFF * searching
    pending = scope.academics_to_search()
    sizes = pending.order_by().values("university").annotate(names=Count("pk")).values_list("names", flat=True)
    listed: int = sum(names for names in sizes if names > openalex.PAGE)
    searched = pending.count() - listed + pending.filter(pk__in=scope.searched_even_if_listed()).count()
    return listed * listing + min(searched, pending.count()) * searching


def _cost(requests: Mapping[str, float]) -> dict[str, Any]:
    """The stages follow one another, and an unused quota does not carry over, so their days add up."""
    rows: list[dict[str, Any]] = []
    for name, api in apis().items():
        if count := ceil(requests.get(name, 0)):
            waiting = (ceil(count / api.quota) - 1) * api.period_days
            working = count / api.per_second / (24 * 3600)
            rows.append({"api": api.title, "requests": count, "quota": api.quota, "days": round(waiting + working, 2)})
    return {
        "requests": sum(row["requests"] for row in rows),
        "days": round(sum(row["days"] for row in rows), 2),
        "apis": rows,
    }
