"""An invented country for the tests of `auto`: fields with their own words, people with their own co-authors."""

import random
from dataclasses import replace
from functools import cache
from itertools import count

import numpy as np

from matching.methods.corpus import Corpus
from matching.methods.problem import Decision, Pair, Person, Post, Problem
from matching.sources.paper import Affiliation, Author, Paper, pack

FIELDS = ("01/A2", "01/A3", "01/B1", "06/D1", "06/D2", "09/E3", "09/E4", "09/H1")
# Among few fields, a stranger of any other may pass for one of them, so that little is sure.
MANY_FIELDS = (*FIELDS, "02/A1", "02/B1", "03/A1", "03/B1", "05/A1", "05/B1", "13/A1", "13/B1")
PLACES = {
    "bologna": (Affiliation("University of Bologna", "Bologna"),),
    "padova": (Affiliation("Università degli Studi di Padova", "Padova"),),
    "abroad": (Affiliation("Institute of Lakeside Studies", "Lakeside"),),
    None: (),
}


@cache
def word(number):
    return "".join("bcdfglmnpr"[int(digit)] + "aeiou"[int(digit) % 5] for digit in str(number))


class World:
    """`clarity` is the share of a paper's words, references and venue that belong to its field or area."""

    def __init__(self, seeds=10, clarity=0.3, fields=FIELDS):
        self.random, self.clarity, self.fields = random.Random(0), clarity, fields
        self.academics, self.papers, self.seeds, self.pairs, self.truth = [], [], [], [], []
        self._numbers = count(1000)
        for field in fields:
            for _ in range(seeds):
                academic = self.academic(field)
                self.seeds.append(Pair(academic, self.profile(academic)))

    def academic(self, field, *, namesake_of=None, university="bologna", **more):
        number = next(self._numbers)
        person = Person(word(number + 7).title(), word(number).title(), field, (Post(university),))
        if namesake_of is not None:
            person = replace(
                person, given=self.academics[namesake_of].given, surname=self.academics[namesake_of].surname
            )
        self.academics.append(replace(person, **more))
        return len(self.academics) - 1

    def profile(self, academic, *, field=None, author=None, papers=8, place="bologna", year=2020, **byline):
        """Papers under the academic's name: their own, unless another field or author is given."""
        person, profile = self.academics[academic], str(next(self._numbers))
        author = author or (f"someone {profile}" if field else f"academic {academic}")
        byline = {"given": person.given, "surname": person.surname} | byline
        for _ in range(papers):
            self._paper(Author(profile, affiliations=PLACES[place], **byline), field or person.field, author, year)
        return profile

    def _paper(self, byline, field, author, year):
        shares = self.clarity * 0.7, self.clarity * 0.3, 0.1, 0.9 - self.clarity

        def drawn(number, kinds):
            owners = self.random.choices((field, field[:2], author, "anyone"), shares, k=number)
            return [f"{owner} {self.random.randrange(kinds // 6 if owner == author else kinds)}" for owner in owners]

        title = " ".join("".join(word(ord(letter)) for letter in token) for token in drawn(12, 60))
        team = [Author(f"{author} {mate}", "Co", "Author") for mate in self.random.sample(range(4), 2)]
        number, venue = str(next(self._numbers)), drawn(1, 6)[0]
        self.papers.append(
            Paper(number, title, (byline, *team), year=year, venue=venue, references=tuple(drawn(6, 90)))
        )

    def candidate(self, academic, right=True, **how):
        self.pairs.append(Pair(academic, how.pop("profile", None) or self.profile(academic, **how)))
        self.truth.append(right)
        return len(self.pairs) - 1

    def crowd(self, number, share_right=0.6, papers=(1, 2, 4, 8)):
        """Academics with one candidate each."""
        for place in range(number):
            field, other = self.random.sample(self.fields, 2)
            right = place < number * share_right
            self.candidate(
                self.academic(field), right, field=None if right else other, papers=self.random.choice(papers)
            )
        return self

    def problem(self, **more):
        corpus = Corpus.from_papers(map(pack, self.papers))
        return replace(Problem(corpus, self.academics, self.seeds, self.pairs, under_evaluation=True), **more)

    def score(self, result):
        """The share decided automatically, and the share of those that are wrong."""
        decided = [
            (outcome.decision == Decision.MATCH) != right
            for outcome, right in zip(result.outcomes, self.truth, strict=True)
            if outcome.decision != Decision.REVIEW
        ]
        return len(decided) / len(self.truth), np.mean(decided or 0)
