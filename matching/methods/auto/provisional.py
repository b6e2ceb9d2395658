"""Seeds for an office that has none: academics with one unrivalled candidate of their name and university."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from matching.methods.auto.identity import identify
from matching.methods.auto.joint import STRANGER_KINDS
from matching.methods.auto.portraits import Portraits
from matching.methods.auto.taxonomy import Taxonomy
from matching.methods.auto.teachers import Teachers
from matching.methods.auto.topics import Topics
from matching.methods.problem import Pair, Problem
from matching.registry.names import Fit, NameIndex, fold

ENOUGH_SEEDS = 30  # a field with so many takes no provisional ones
FEWEST_PAPERS = 2
DOUBTFUL = 0.5  # likelihood ratio
ODD_SHARE = 0.03


def unrivalled(problem: Problem) -> list[Pair]:
    corpus, people = problem.corpus, problem.academics
    provided = {seed.academic for seed in problem.seeds}
    seeded = Counter(people[academic].field for academic in provided)
    wanted = {
        academic
        for academic, person in enumerate(people)
        if person.field and seeded[person.field] < ENOUGH_SEEDS and academic not in provided
    }
    if not wanted:
        return []
    # A whole run's pairs are already all that fit by name.
    pairs = {*problem.pairs, *(_by_name(problem, wanted) if problem.under_evaluation else ())}
    taken = {seed.profile for seed in problem.seeds}
    listed = sorted(pair for pair in pairs.difference(problem.rejections) if pair.profile not in taken)
    theirs = {pair.profile for pair in listed if pair.academic in wanted}
    listed = [pair for pair in listed if pair.profile in theirs]
    rows = corpus.rows(pair.profile for pair in listed).tolist()
    identities = identify(corpus, [(people[pair.academic], row) for pair, row in zip(listed, rows, strict=True)])
    local = {pair: identity for pair, identity in zip(listed, identities, strict=True) if identity.at_university}
    academics, profiles = Counter(pair.academic for pair in local), Counter(pair.profile for pair in local)
    # Only its own academic's teacher is left out when a profile is scored, so it may be nobody else's candidate.
    claimants = defaultdict(set)
    for academic, profile in problem.pairs:
        claimants[profile].add(None if problem.under_evaluation else academic)
    return [
        pair
        for pair, identity in local.items()
        if pair.academic in wanted
        and academics[pair.academic] == profiles[pair.profile] == 1
        and claimants[pair.profile] <= {pair.academic}
        and pair.profile not in problem.held_out
        and identity.bylines >= FEWEST_PAPERS
        and identity.fit >= Fit.INITIALS
    ]


def _by_name(problem: Problem, wanted: set[int]) -> set[Pair]:
    corpus, people, folded = problem.corpus, problem.academics, cache(fold)
    surnames = {folded(people[academic].surname) for academic in wanted}
    # Everyone of those surnames is looked for, since any of them can be a rival.
    searched = [academic for academic, person in enumerate(people) if folded(person.surname) in surnames]
    index = NameIndex([(people[academic].given, people[academic].surname) for academic in searched])
    found = {
        name: [searched[place] for place, fit in fitting if fit >= Fit.INITIALS]
        for name, printed in enumerate(corpus.names)
        if folded(printed[1]) in surnames and (fitting := index.find(*printed))
    }
    bylines = np.isin(corpus.byline_names, np.array(list(found), np.int32), kind="table")
    printed_as = set(zip(corpus.byline_profiles[bylines].tolist(), corpus.byline_names[bylines].tolist(), strict=True))
    return {Pair(academic, corpus.profiles[row]) for row, name in printed_as for academic in found[name]}


def checked(portraits: Portraits, taxonomy: Taxonomy, seeds: Sequence[Pair], provisional: Sequence[Pair]) -> list[Pair]:
    """Those that the other seeds, provisional ones included, do not contradict."""
    if not provisional:
        return []
    views = portraits.views
    topics = Topics(portraits, taxonomy, Teachers(views, taxonomy, [*seeds, *provisional]), in_pieces=False)
    academics = np.array([pair.academic for pair in provisional])
    fits = topics.fits(views.bundles(views.corpus.rows(pair.profile for pair in provisional)), academics)
    fields = taxonomy.field_of[academics]
    ratios = np.exp(fits[np.arange(len(fields)), fields]) / (topics.strangers(fits, fields) @ STRANGER_KINDS)
    passed, doubtful = np.flatnonzero(ratios >= DOUBTFUL), np.flatnonzero(ratios < DOUBTFUL)
    if len(doubtful) > len(passed):
        return []  # being unrivalled means nothing in this registry
    # Some right profiles look wrong too. A model that met none of them would be too sure of its rejections.
    odd = np.linspace(0, len(doubtful) - 1, min(len(doubtful), int(ODD_SHARE * len(passed)))).astype(int)
    return [provisional[place] for place in sorted([*passed, *doubtful[odd]])]
