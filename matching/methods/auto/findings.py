"""What spoke for and against each pair, as numbers that a curator can check. A kind with nothing to say is absent.

references  shared of total cited works are also cited by the seeds of the field
field       the academic's field has this rank among fields; best fits most; seeds describe it
coauthors   shared of total papers were written with a seed of the field
sibling     another profile of the academic (confirmed or not) shares coauthors of this one's of_coauthors and
            references of its of_references; together is the number of papers that list both
university  of total papers with an affiliation, papers name one of the universities, and city its city
years       the profile's first and last year at the university, and the career's (career_first, career_last)
name        printed on papers of total, its fit, and the surname_count of the registry
orcid       the academic's, the profile's, and whether they are the same
namesake    so many other academics could own it; the strongest rival's field, university and probability; alike
            if one has the same field and university
llm         the probability that the model gave
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from matching.methods.auto.arrays import Array, per_entry, product, row_sums
from matching.methods.auto.bundles import without
from matching.methods.auto.candidates import Candidates
from matching.methods.auto.identity import MISSING, SLACK_YEARS, Identity, Place, universities_of
from matching.methods.auto.namesakes import Rivalry
from matching.methods.auto.policy import TELLING
from matching.methods.auto.taxonomy import UNKNOWN
from matching.methods.corpus import ones
from matching.methods.problem import Finding, Stance
from matching.registry.names import Fit

PLACE_STANCES = {Place.CITY: Stance.NEUTRAL, Place.ELSEWHERE: Stance.AGAINST, MISSING: Stance.THIN}
USUAL_STAY = 15  # years at one university


def stance_of(weight: float) -> Stance:
    return Stance.FOR if weight > TELLING else Stance.AGAINST if weight < -TELLING else Stance.NEUTRAL


class Findings:
    def __init__(self, candidates: Candidates, stranger_kinds: Array, probabilities: Array) -> None:
        self._candidates = candidates
        topics, lineup = candidates.topics, candidates.lineup
        self._thin = topics.thin_fields()
        self._topic = (lineup.own - np.log(lineup.strangers @ stranger_kinds)).tolist()
        named = candidates.fits[:, UNKNOWN + 1 :]
        self._ranks = ((named > lineup.own[:, None]).sum(1) + 1).tolist()
        self._best = (named.argmax(1) + 1).tolist() if topics.trained else [UNKNOWN] * len(named)
        self._with_seeds = _written_with_seeds(candidates).tolist()
        self._siblings = _siblings(candidates, probabilities)

    def of(self, row: int, rivalry: Rivalry | None) -> Iterator[Finding]:
        candidates = self._candidates
        people, pair, identity = candidates.problem.academics, candidates.pairs[row], candidates.identities[row]
        person = people[pair.academic]
        yield self._field(row, person.field)
        shared, total = self._with_seeds[row]
        stance = Stance.FOR if shared else Stance.NEUTRAL
        yield Finding("coauthors", stance, {"shared": shared, "total": total, "field": person.field})
        if row in self._siblings:
            yield self._siblings[row]
        yield from _of_identity(identity, universities_of(person), candidates.surname_counts[pair.academic])
        if weight := candidates.orcid_weights[row]:
            own, printed = candidates.orcids(pair)
            yield Finding("orcid", stance_of(weight), {"academic": own, "profile": printed, "same": own == printed})
        if rivalry:
            rival = people[rivalry.strongest]
            values = {
                "academics": rivalry.rivals,
                "field": rival.field,
                "university": rival.career[-1].university if rival.career else "",
                "probability": round(rivalry.probability, 3),
                "alike": rivalry.alike,
            }
            yield Finding("namesake", Stance.AGAINST if rivalry.probability > 0.1 else Stance.NEUTRAL, values)

    def _field(self, row: int, field: str) -> Finding:
        topics, column = self._candidates.topics, self._candidates.fields[row]
        stance = stance_of(self._topic[row])
        values = {
            "field": field,
            "best": topics.taxonomy.codes[self._best[row]],
            "rank": min(self._ranks[row], len(topics.taxonomy) - 1),
            "fields": len(topics.taxonomy) - 1,
            "seeds": int(topics.teachers.counts[column]),
        }
        return Finding("field", Stance.THIN if self._thin[column] and stance != Stance.FOR else stance, values)


def _of_identity(identity: Identity, universities: list[str], surname_count: int) -> Iterator[Finding]:
    counts = {"papers": identity.at_university, "city": identity.in_city, "total": identity.affiliated}
    yield Finding("university", PLACE_STANCES.get(identity.place, Stance.FOR), {**counts, "universities": universities})
    if years := identity.years:
        # One year of the registry does not say when a career began or ended.
        unknown = years.career_first == years.career_last and years.gap <= USUAL_STAY
        apart = Stance.THIN if unknown else Stance.AGAINST
        yield Finding("years", apart if years.gap > SLACK_YEARS else Stance.FOR, years._asdict())
    if identity.printed:
        stance = Stance.FOR if identity.fit > Fit.INITIALS else Stance.NEUTRAL if identity.fit else Stance.AGAINST
        name = {"printed": identity.printed, "fit": identity.fit.name.lower(), "surname_count": surname_count}
        yield Finding("name", stance, {**name, "papers": identity.printed_on, "total": identity.bylines})


def _written_with_seeds(candidates: Candidates) -> Array:
    """For each row, its papers that have another academic of the field as an author, and all its papers."""
    teachers, width = candidates.topics.teachers, len(candidates.topics.taxonomy)
    cells = per_entry(teachers.papers, teachers.fields), teachers.papers.indices
    by_field = csr_array((teachers.papers.data, cells), (width, teachers.papers.shape[1]))
    papers = candidates.problem.corpus.papers_of[candidates.bundles.owners]
    authors = by_field[per_entry(papers, candidates.fields), papers.indices]
    left_out = per_entry(papers, teachers.of_academic[candidates.academics])
    if (theirs := left_out >= 0).any():
        authors[theirs] -= teachers.papers[left_out[theirs], papers.indices[theirs]]
    return np.column_stack([row_sums(papers, (authors > 0).astype(np.float32)), np.diff(papers.indptr)]).astype(int)


def _siblings(candidates: Candidates, probabilities: Array) -> dict[int, Finding]:
    """For each row, its likeness to the likeliest other profile of its academic, if that one is probably theirs."""
    lineup, corpus, views = candidates.lineup, candidates.problem.corpus, candidates.topics.views
    rows, others = np.concatenate([lineup.siblings, lineup.anchors]), np.concatenate([lineup.anchors, lineup.siblings])
    order = np.argsort(-(probabilities + lineup.confirmed)[others], kind="stable")
    order = order[(probabilities[others[order]] > 0.5) & ~lineup.confirmed[rows[order]]]
    chosen = order[np.unique(rows[order], return_index=True)[1]]
    rows, others, owners = rows[chosen], others[chosen], candidates.bundles.owners

    def counts(some: Array, others: Array) -> Array:
        own, theirs = corpus.papers_of[some], corpus.papers_of[others]
        people, their_people = (ones(views.authors.counts(papers)) for papers in (own, theirs))
        people = without(people, some)
        cited, their_cited = (ones(product(papers, corpus.references)) for papers in (own, theirs))
        parts = people.multiply(their_people), people, cited.multiply(their_cited), cited, own.multiply(theirs)
        return np.column_stack([np.diff(part.indptr) for part in parts])

    findings, names = {}, ("coauthors", "of_coauthors", "references", "of_references", "together")
    likeness = np.tile(lineup.likeness, 2)[chosen].tolist()
    shared = views.of_pairs("in-common", owners[rows], owners[others], counts).astype(int).tolist()
    for row, other, weight, numbers in zip(rows.tolist(), others.tolist(), likeness, shared, strict=True):
        values = {"profile": candidates.pairs[other].profile, "confirmed": bool(lineup.confirmed[other])}
        findings[row] = Finding("sibling", stance_of(weight), values | dict(zip(names, numbers, strict=True)))
    return findings
