"""Audits: pairs for blind labelling, and what a random sample of them says of a run's error."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.cases import cases_for
from annotation.models import Answer, Audit, AuditItem
from annotation.sampling import Rate, Stratum, allocate, error_rate
from matching.database import insert_rows
from matching.errors import Refused
from matching.links import changing_links
from matching.methods.problem import Decision
from matching.models import Candidate, Link, Run, Source, Verdict
from matching.profiles import profile_ids
from matching.registry.fields import area_of
from matching.registry.finding import find_academics
from matching.registry.ids import author_ids
from matching.registry.pairs import PairRow, read_pairs

Value = Answer.Value
MOST_PAIRS = 10_000
# The answers that would have given another link than the run's decision did.
CONTRADICTING: dict[str, tuple[str, ...]] = {
    Decision.MATCH.value: (Value.NO, Value.MIXED, Value.SOME),
    Decision.NO_MATCH.value: (Value.YES, Value.SOME),
}


class _Pair(NamedTuple):
    academic: int
    profile: int
    area: str
    decision: str = ""


def draw_audit(source: str, matches: int, rejections: int, by: str, chance: random.Random | None = None) -> Audit:
    """Queues that many of the current run's automatic decisions of each kind, stratified by area."""
    if min(matches, rejections) < 0 or not 0 < matches + rejections <= MOST_PAIRS:
        raise Refused(_("An audit has from 1 to %(most)d pairs.") % {"most": MOST_PAIRS})
    if (run := Run.objects.current(source)) is None:
        raise Refused(_("There is nothing to audit until a run has finished."))
    chance = chance or random.Random()
    audit, drawn = Audit(source=source, run=run, made_by=by), []
    for decision, size in zip(CONTRADICTING, (matches, rejections), strict=True):
        if size:
            areas = _in_force(run, decision)
            audit.population[decision] = {area: len(pairs) for area, pairs in areas.items()}
            for area, number in allocate(audit.population[decision], size).items():
                drawn += [_Pair(*pair, area, decision) for pair in chance.sample(areas[area], number)]
    if not drawn:
        raise Refused(_("The run has no automatic decision of that kind that people have not judged."))
    return _queue(audit, drawn, chance)


def _in_force(run: Run, decision: str) -> dict[str, list[tuple[int, int]]]:
    """By area, the pairs for which this decision is the last word: no curator or registry has had a later one."""
    pair = {"academic": OuterRef("academic"), "profile": OuterRef("profile")}
    settled = Exists(Verdict.objects.filter(**pair)) | Exists(Link.objects.filter(**pair))
    rejections = Candidate.objects.filter(~settled, run=run, decision=decision, academic__merged_into=None)
    matches = Link.objects.filter(origin=Link.Origin.RUN, profile__source=run.source)
    rows = matches if decision == Decision.MATCH else rejections
    areas = defaultdict(list)
    for academic, profile, area in sorted(rows.values_list("academic", "profile", "academic__area")):
        areas[area].append((academic, profile))
    return areas


def queue_pairs(path: Path, name: str, source: str, by: str) -> Audit:
    """Queues a file in the gold standard's layout. Its labels, if it has any, are not kept."""
    file = read_pairs(path, name)
    if len(file.rows) > MOST_PAIRS:
        raise Refused(_("An audit has from 1 to %(most)d pairs.") % {"most": MOST_PAIRS})
    rejected = list(file.rejected)
    rows: dict[tuple[int, str], PairRow] = {}
    for row, academic in zip(file.rows, find_academics(file.rows), strict=True):
        if any(its_source != source for its_source, _id in author_ids(row.profile).profiles):
            reason = _("%(id)s is not an id of %(source)s") % {"id": row.profile, "source": Source(source).label}
        elif academic is None:
            reason = _("the registry has nobody of this name, field and university, or has several")
        elif (first := rows.setdefault((academic, row.profile), row)) is not row:
            reason = _("the pair repeats row %(row)d") % {"row": first.number}
        else:
            continue
        rejected.append({"file": name, "row": row.number, "reason": reason})
    rejected.sort(key=lambda row: row["row"])
    if not rows:
        cause = _("row %(row)d: %(reason)s") % rejected[0] if rejected else _("the file has no rows")
        raise Refused(_("%(file)s holds no pair that can be queued: %(cause)s.") % {"file": name, "cause": cause})
    profiles = profile_ids(source, (row.profile for row in rows.values()))
    pairs = [_Pair(academic, profiles[row.profile], area_of(row.field)) for (academic, _id), row in rows.items()]
    return _queue(Audit(source=source, file_name=name, rejected=rejected, made_by=by), pairs, random.Random())


def _queue(audit: Audit, pairs: Sequence[_Pair], chance: random.Random) -> Audit:
    with changing_links():
        cases = cases_for(audit.source, (pair.academic for pair in pairs))
        if len(cases) < len({pair.academic for pair in pairs}):
            raise Refused(_("Academics were merged meanwhile. Please try again."))
        audit.save()
        # One turn a case: whoever stops halfway has then answered a random sample too.
        turns = {academic: chance.getrandbits(31) for academic in sorted(cases)}
        rows = [(audit.pk, cases[academic].pk, turns[academic], *rest) for academic, *rest in pairs]
        insert_rows(AuditItem, ("audit_id", "case_id", "turn", "profile_id", "area", "decision"), rows)
    return audit


def close_audit(audit: Audit) -> None:
    """Its unanswered pairs leave the queue. The answers stay, as judgements and in its results."""
    with changing_links():
        Audit.objects.filter(pk=audit.pk, closed_at=None).update(closed_at=timezone.now())
    audit.refresh_from_db()


def answered_items(audit: Audit) -> QuerySet[AuditItem]:
    """With the blind curator's `answer`. Later corrections are left out: only apparent errors would get them."""
    said = Answer.objects.filter(judgement=OuterRef("judgement"), profile=OuterRef("profile")).values("value")
    return audit.items.exclude(judgement=None).annotate(answer=Subquery(said))


def errors_among(answered: QuerySet[AuditItem]) -> QuerySet[AuditItem]:
    wrong = (Q(decision=decision, answer__in=answers) for decision, answers in CONTRADICTING.items())
    return answered.filter(Q(*wrong, _connector=Q.OR))


class Finding(NamedTuple):
    """What an audit says of one kind of decision, in one area or in all."""

    population: int
    checked: int
    errors: int
    unsure: int  # these count as neither right nor wrong
    rate: Rate
    at_worst: float  # the interval's upper end if every unsure pair is an error


class Findings(NamedTuple):
    overall: Finding
    areas: dict[str, Finding]


def findings(audit: Audit) -> dict[str, Findings]:
    """By decision. A file is no random sample, and has none."""
    answers: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    tally = answered_items(audit).values_list("decision", "area", F("answer")).annotate(number=Count("*"))
    for decision, area, answer, number in tally:
        answers[decision, area][answer] = number
    found = {}
    for decision in CONTRADICTING:
        if sizes := audit.population.get(decision):
            areas = {area: (size, answers[decision, area]) for area, size in sorted(sizes.items())}
            by_area = {area: _finding(decision, [one]) for area, one in areas.items()}
            found[decision] = Findings(_finding(decision, list(areas.values())), by_area)
    return found


def _finding(decision: str, areas: list[tuple[int, Counter[str]]]) -> Finding:
    strata, gloomy = [], []
    for size, answers in areas:
        errors, unsure = sum(answers[value] for value in CONTRADICTING[decision]), answers[Value.UNSURE]
        strata.append(Stratum(size, answers.total() - unsure, errors))
        gloomy.append(Stratum(size, answers.total(), errors + unsure))
    population, checked, errors = map(sum, zip(*strata, strict=True))
    unsure = sum(stratum.checked for stratum in gloomy) - checked
    return Finding(population, checked, errors, unsure, error_rate(strata), error_rate(gloomy).high)
