"""What every method is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from matching.methods.corpus import Corpus


class Post(NamedTuple):
    """Where an academic worked. Without a year it is no evidence about years."""

    university: str  # a key of the universities table, or the name as given
    year: int | None = None


@dataclass(frozen=True)
class Person:
    """An academic, as the methods see one. Empty text is unknown."""

    given: str
    surname: str
    field: str
    career: tuple[Post, ...] = ()  # the present post comes last
    discipline: str = ""
    department: str = ""
    orcid: str = ""


class Pair(NamedTuple):
    academic: int  # a place in Problem.academics
    profile: str  # an author id


@dataclass(frozen=True)
class Problem:
    """`pairs` are to be decided. None of their profiles is among `seeds`, and none of them is among `rejections`."""

    corpus: Corpus
    academics: Sequence[Person]  # the whole registry, namesakes without a pair included
    seeds: Sequence[Pair]
    pairs: Sequence[Pair]
    rejections: Sequence[Pair] = ()
    under_evaluation: bool = False  # then no profile of `pairs` serves even as a provisional seed
    held_out: frozenset[str] = frozenset()  # nor does any of these profiles, ever


class Question(NamedTuple):
    """Is this profile this person's?"""

    person: Person
    profile: str


# The probability of yes for each question, in their order, or None where the call failed.
SecondOpinion = Callable[[Sequence[Question]], Sequence[float | None]]


class Decision(StrEnum):
    MATCH = "match"
    NO_MATCH = "no_match"
    REVIEW = "review"


class Reason(StrEnum):
    """Why a method leaves a pair to a curator."""

    UNSURE = "unsure"
    NO_PAPERS = "no_papers"
    LOW_OVERLAP = "low_overlap"
    THIN_FIELD = "thin_field"
    ELSEWHERE = "elsewhere"
    NAMESAKES = "namesakes"
    MIXED = "mixed"
    LLM_UNSURE = "llm_unsure"
    LLM_FAILED = "llm_failed"


class Stance(StrEnum):
    FOR = "for"
    AGAINST = "against"
    THIN = "thin"  # too little to go on, which is not the same as contrary
    NEUTRAL = "neutral"


class Finding(NamedTuple):
    """One piece of evidence, as JSON values that a curator can check. Screens put it into words by its kind."""

    kind: str
    stance: Stance
    values: dict[str, Any]


@dataclass
class Outcome:
    """A method's answer about one pair."""

    probability: float
    predicted: bool  # the best guess, also under review
    decision: Decision
    stage: str  # what decided
    reason: Reason | None = None
    evidence: list[Finding] = field(default_factory=list)


@dataclass
class Result:
    outcomes: list[Outcome]  # in the order of Problem.pairs
    summary: dict[str, Any] = field(default_factory=dict)  # JSON values that the run records
