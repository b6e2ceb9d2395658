"""Finding a profile that no run proposed, by a loose name, an id or an address."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from django.db.models import QuerySet
from django.db.models.functions import Length
from django.utils.translation import gettext as _
from rapidfuzz import fuzz, process

from annotation.dossier.summaries import Place, Summary, summaries_of
from matching.errors import Refused
from matching.models import Academic, Byline, Profile, Source
from matching.papers.reading import visible_bylines
from matching.registry.ids import author_ids
from matching.registry.names import PARTICLES, fit, fold

LONGEST_QUERY, MOST_WORDS = 300, 6
SHORTLIST, RESULTS = 24, 9
SIMILAR_SURNAME = 80


class Hit(NamedTuple):
    author_id: str
    summary: Summary
    nearby: Place | None  # the academic's university, or a place in its city, if it has papers from there
    shown: bool  # it is among the case's columns already


def find_profiles(source: str, query: str, academic: Academic, shown: Collection[str] = ()) -> list[Hit]:
    """New ones first; then the best-fitting names and, among equals, those near the academic's university."""
    query = query.replace("\0", "").strip()[:LONGEST_QUERY]
    fits = dict.fromkeys(ids_in(source, query), 0) if re.search(r"\d", query) else _by_name(source, query)
    universities = set(academic.positions.values_list("university", flat=True))
    hits = [
        Hit(
            author_id,
            summary,
            next((at for at in summary.places if at.universities & universities), None),
            author_id in shown,
        )
        for author_id, summary in summaries_of(source, fits, titles=1).items()
    ]
    return sorted(hits, key=lambda hit: (hit.shown, -fits[hit.author_id], not hit.nearby))[:RESULTS]


def ids_in(source: str, query: str) -> list[str]:
    """The profiles meant by an id, an ORCID iD or an address, whether or not any of their papers is stored."""
    # An imported file may hold ids of any shape.
    if _bylines(source).filter(author_id=query).exists():
        return [query]
    ids = author_ids(query)
    found = [author_id for its_source, author_id in ids.profiles if its_source == source]
    found += Profile.objects.filter(source=source, orcid__in=ids.orcids).values_list("author_id", flat=True)
    if found:
        return found[:RESULTS]
    if ids.profiles:
        raise Refused(
            _("This id is from %(other)s, and this case is about %(source)s.")
            % {"other": Source(ids.profiles[0][0]).label, "source": Source(source).label}
        )
    if ids.orcids:
        raise Refused(_("No fetched profile has this ORCID iD."))
    raise Refused(_("This is neither a name, nor an author id, nor the address of an author’s page."))


def _bylines(source: str) -> QuerySet[Byline]:
    return visible_bylines(source).exclude(author_id="")


def _by_name(source: str, query: str) -> dict[str, int]:
    readings = list(_readings(query))
    surnames = {similar for _given, surname in readings for similar in _similar_surnames(fold(surname))}
    rows = _bylines(source).filter(surname_key__in=surnames).annotate(size=Length("paper_keys"))
    scores: dict[tuple[str, str], int] = {}
    best: dict[str, tuple[int, int]] = {}
    for author_id, given, surname, size in rows.values_list("author_id", "given", "surname", "size"):
        if (given, surname) not in scores:
            scores[given, surname] = max(_score(*reading, given, surname) for reading in readings)
        best[author_id] = max(best.get(author_id, (0, 0)), (scores[given, surname], size))
    shortlist = sorted(best, key=best.__getitem__, reverse=True)[:SHORTLIST]
    return {author_id: best[author_id][0] for author_id in shortlist if best[author_id][0]}


def _readings(query: str) -> Iterator[tuple[str, str]]:
    """Given name and surname, for each run of words that could be the surname."""
    words = [word for word in re.split(r"[\s,-]+", query) if fold(word)][:MOST_WORDS]
    for start in range(len(words)):
        for end in range(start + 1, len(words) + 1):
            if len(key := fold("".join(words[start:end]))) > 1 and (key not in PARTICLES or len(words) == 1):
                yield " ".join(words[:start] + words[end:]), " ".join(words[start:end])


def _similar_surnames(key: str) -> set[str]:
    """The surname itself, longer ones that begin with it, and near spellings that begin alike."""
    if len(key) < 4:
        return {key}
    alike = Byline.objects.filter(surname_key__range=(key[:3], key[:3] + "z" * 8))
    known = list(alike.values_list("surname_key", flat=True).distinct())
    near = process.extract(key, known, scorer=fuzz.ratio, score_cutoff=SIMILAR_SURNAME, limit=10)
    return {key, *(surname for surname, _score, _place in near), *[one for one in known if one.startswith(key)][:20]}


def _score(given: str, surname: str, printed_given: str, printed_surname: str) -> int:
    """Any fit of the given name counts for more than the surname's spelling; a mere shared surname comes last."""
    key, printed_key = fold(surname), fold(printed_surname)
    if key != printed_key and not printed_key.startswith(key) and fuzz.ratio(key, printed_key) < SIMILAR_SURNAME:
        return 0
    agreement = int(fit(given, printed_surname, printed_given, printed_surname))
    if key == printed_key:
        return 10 + agreement if agreement else 2
    return 2 + agreement if agreement else int(not given)
