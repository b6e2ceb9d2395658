"""A case's state is derived: from the current run, doubts, links and what people have answered."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from typing import Any, NamedTuple
from zlib import crc32

from annotation.models import Case, JudgedPair, Outcome
from matching.database import chunks, insert_rows, update_rows
from matching.links import changing_links
from matching.models import Academic, Candidate, Coverage, Doubt, Link, Run, Search

# Plain strings: looking up an enum's members is most of the work when it is done for a whole country.
OPEN, SEARCH, SECOND, DISPUTED, UNSURE, DONE, LINKED, WAITING = Case.State.values
Reason, Status = Case.Reason, JudgedPair.Status
# Past this many academics, reading a source's tables whole is quicker than asking for each.
MANY = 2000
DERIVED = ("state", "reason", "priority", "stamp")

# A review's priority is its likeliest candidate's probability in hundredths, plus these.
DOUBTED_LINK = 300  # Something that is in use may be wrong.
FIRST_PROFILE = 50  # The academic has no profile yet.
HELPS_OTHERS = 25  # The answer settles a namesake too, or gives a thin field a seed.


class Answered(NamedTuple):
    status: str
    answer: str
    at: datetime


class Facts:
    """What is known about some academics in a source (default: all), read in a fixed number of queries."""

    def __init__(self, source: str, academics: Collection[int] | None = None) -> None:
        self.run = Run.objects.current(source)
        self.candidates: dict[int, list[tuple[int, str, float, str]]] = defaultdict(list)
        self.links: dict[int, dict[int, str]] = defaultdict(dict)
        self.doubts: dict[int, list[tuple[int, str, datetime]]] = defaultdict(list)
        self.answered: dict[int, dict[int, Answered]] = defaultdict(dict)
        self.owners: dict[int, int] = {}
        scope = {} if academics is None else {"academic__in": academics}

        candidates = Candidate.objects.filter(**scope, run=self.run) if self.run else Candidate.objects.none()
        for row in candidates.values_list("academic", "profile", "decision", "probability", "reason"):
            self.candidates[row[0]].append(row[1:])
        # The source is picked out here, so that the database goes by the few academics and not by the source.
        pairs = JudgedPair.objects.filter(**{f"case__{name}": value for name, value in scope.items()})
        for academic, profile, status, answer, at, of in pairs.values_list(
            "case__academic", "profile", "status", "answer", "answered_at", "case__source"
        ):
            if of == source:
                self.answered[academic][profile] = Answered(status, answer, at)
        links = Link.objects.all()
        if academics is not None:
            wanted = {row[0] for rows in self.candidates.values() for row in rows}
            wanted.update(*self.answered.values())
            links = links.filter(**scope) | links.filter(profile__in=wanted)
        for academic, profile, origin, whole, of in links.values_list(
            "academic", "profile", "origin", "whole", "profile__source"
        ):
            if of == source:
                self.links[academic][profile] = origin
                if whole and origin != "run":
                    self.owners[profile] = academic
        doubts = Doubt.objects.filter(**scope).order_by("pk")
        for academic, profile, reason, at, of in doubts.values_list(
            "academic", "profile", "reason", "raised_at", "profile__source"
        ):
            if of == source:
                self.doubts[academic].append((profile, reason, at))

    def questions(self, academic: int, outcome: str) -> dict[int, tuple[str, int]]:
        """The profiles that wait for a curator's answer, each with its reason and priority."""
        asked: dict[int, tuple[str, int]] = {}
        answered, links = self.answered.get(academic, {}), self.links.get(academic, {})
        for profile, decision, probability, reason in self.candidates.get(academic, ()):
            if decision == "review" and profile not in answered and profile not in self.owners:
                worth = FIRST_PROFILE * (not links) + HELPS_OTHERS * (reason in ("namesakes", "thin_field"))
                asked[profile] = reason or Reason.UNSURE.value, round(100 * probability) + worth
        if outcome and outcome == Outcome.ABSENT:
            asked |= dict.fromkeys(links.keys() - answered.keys(), (Reason.NEW_MATCH.value, DOUBTED_LINK))
        for profile, pair in answered.items():
            if pair.status == "divided":
                asked[profile] = Reason.DIVIDED.value, DOUBTED_LINK
        for profile, reason, raised_at in self.doubts.get(academic, ()):
            if profile not in answered or answered[profile].at < raised_at:
                asked[profile] = reason, DOUBTED_LINK
        return asked

    def disputes(self, academic: int) -> dict[int, str]:
        """The profiles that wait for an adjudicator, with the reason."""
        if not (answered := self.answered.get(academic)):
            return {}
        disputes = {pk: Reason.DISAGREEMENT.value for pk, pair in answered.items() if pair.status == "disputed"}
        for profile, reason, _ in self.doubts.get(academic, ()):
            if reason == Doubt.Reason.CLASH and profile in answered and answered[profile].answer:
                disputes[profile] = reason
        return disputes


class _Judged(NamedTuple):
    outcome: str = ""
    searched: bool = False
    awaits_second: bool = False
    revision: int = 0


def refresh_cases(source: str, academics: Collection[int] | None = None, *, create: bool = False) -> None:
    """Derives these academics' cases again (default: all), and writes only what differs."""
    wanted = set(academics or ()) if create else set()
    if academics is not None and len(academics) > MANY:
        academics = None
    if academics is not None and not academics:
        return
    scope: dict[str, Any] = {} if academics is None else {"academic__in": academics}
    with changing_links():
        facts = Facts(source, academics)
        rows = Case.objects.filter(**scope).values_list("source", "academic", "pk", *DERIVED, *_Judged._fields)
        stored = {row[1]: row[2:] for row in rows if row[0] == source}
        present = Academic.objects.all() if academics is None else Academic.objects.filter(pk__in=academics)
        everyone = [pk for pk, merged in present.order_by("pk").values_list("pk", "merged_into") if not merged]
        unseen = _unseen(source, facts.run, everyone, scope)
        new, changed = [], []
        for academic in everyone:
            old = stored.get(academic)
            judged = _Judged._make(old[5:]) if old else _Judged()
            derived = _derive(facts, academic, judged, unseen.get(academic, ""))
            if old is None:
                if facts.run or derived[0] == OPEN or academic in wanted:
                    new.append((academic, source, *derived))
            elif derived != old[1:5]:
                changed.append((*derived, old[0]))
        if new:
            insert_rows(Case, ("academic_id", "source", *DERIVED), new)
        if changed:
            update_rows(Case, DERIVED, changed)


def cases_for(source: str, academics: Iterable[int]) -> dict[int, Case]:
    """Each academic's case, made where it is missing. Someone who has been merged into another has none."""

    def read(pks: Iterable[int]) -> dict[int, Case]:
        rows = (Case.objects.filter(academic__in=chunk).select_related("academic") for chunk in chunks(pks))
        return {case.academic_id: case for chunk in rows for case in chunk if case.source == source}

    wanted = set(academics)
    cases = read(wanted)
    if missing := wanted - cases.keys():
        refresh_cases(source, missing, create=True)
        cases |= read(missing)
    return cases


def case_for(academic: Academic, source: str) -> Case:
    """Any academic's case, open or not; for one who has been merged, that of the academic who was kept."""
    pk = academic.merged_into_id or academic.pk
    return cases_for(source, [pk])[pk]


def _unseen(source: str, run: Run | None, academics: list[int], scope: Mapping[str, Any]) -> dict[int, str]:
    """Those for whom having no candidate means nothing yet, with the reason."""
    searches = Search.objects.filter(**scope, source=source)
    if run is None:
        unseen = dict.fromkeys(academics, Reason.NOT_RUN.value)
    else:
        late = searches.filter(finished_at__gt=run.job.started_at or run.published_at).values_list(
            "academic", flat=True
        )
        last = run.inputs.get("last_academic", float("inf"))
        new = [*run.inputs.get("divided", ()), *(pk for pk in academics if pk > last)]
        unseen = dict.fromkeys([*late, *new], Reason.NOT_RUN.value)
    if Coverage.objects.filter(source=source).exists():
        unseen |= dict.fromkeys(set(academics) - set(searches.values_list("academic", flat=True)), "not_fetched")
    return unseen


def _derive(facts: Facts, academic: int, judged: _Judged, unseen: str) -> tuple[str, str, int, int]:
    asked, disputes = facts.questions(academic, judged.outcome), facts.disputes(academic)
    links, doubts = facts.links.get(academic, {}), facts.doubts.get(academic, ())
    seen = sorted(asked), sorted(links.items()), [at.timestamp() for *_, at in doubts], judged.revision
    stamp = crc32(repr(seen).encode())
    if disputes:
        return DISPUTED, min(disputes.values()), 0, stamp
    if judged.awaits_second:  # Before other questions: reviewing those would show the first answer.
        return SECOND, "", 0, stamp
    if asked:
        reason, priority = max(asked.values(), key=lambda question: question[::-1])
        return OPEN, reason, priority, stamp
    answered = facts.answered.get(academic, {})
    if judged.outcome and _unsure(facts, academic, judged.outcome):
        return UNSURE, "", 0, stamp
    if links:
        return DONE if judged.outcome else LINKED, "", 0, stamp
    if judged.searched or judged.outcome == "mixed":
        return DONE, "", 0, stamp
    if unseen:
        return WAITING, unseen, 0, stamp
    return SEARCH, *_why_no_profile(facts, academic, answered), stamp


def _unsure(facts: Facts, academic: int, outcome: str) -> bool:
    if unsure := [profile for profile, pair in facts.answered.get(academic, {}).items() if pair.status == "unsure"]:
        return any(facts.owners.get(profile, academic) == academic for profile in unsure)
    return outcome == "cannot_tell"


def _why_no_profile(facts: Facts, academic: int, answered: Mapping[int, Answered]) -> tuple[str, int]:
    """The nearer a candidate came, the sooner a curator should look."""
    candidates = [row for row in facts.candidates.get(academic, ()) if row[0] not in answered]
    nearest = round(100 * max((probability for _, _, probability, _ in candidates), default=0))
    if any(decision != "no_match" for _, decision, _, _ in candidates):
        return "taken", nearest
    if answered:
        return "rejected", nearest
    return "no_match" if candidates else "no_candidate", nearest
