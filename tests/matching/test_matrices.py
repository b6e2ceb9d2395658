from dataclasses import fields, replace

import numpy as np
import pytest
from scipy.sparse import issparse

from matching.jobs import run_here
from matching.methods.corpus import Corpus
from matching.methods.memory import Memory
from matching.models import Job
from matching.papers import matrices
from matching.papers.reading import all_papers
from tests.invented import author, paper, store

loaded = []


def load(work):
    loaded.append(matrices.load_corpus(work, "scopus"))


def corpus():
    run_here(load, {})
    return loaded.pop()


def contents(corpus):
    values = (getattr(corpus, field.name) for field in fields(corpus))
    values = (value.toarray() if issparse(value) else value for value in values)
    return [value.tolist() if isinstance(value, np.ndarray) else value for value in values]


def papers(count):
    for number in range(count):
        authors = author(str(number % 7), f"Name{number % 5}"), author(str(10 + number % 3))
        yield paper(*authors, title=f"Word{'x' * (number % 9)} twice twice", references=(f"r{number % 11}", "common"))


def test_parts_read_as_steps_give_the_matrices_of_one_reading(db, monkeypatch):
    store(papers(40))
    monkeypatch.setattr(matrices, "PAPERS_IN_A_PART", 7)
    assert contents(corpus()) == contents(Corpus.from_papers(all_papers("scopus")))
    assert Job.objects.filter(function__endswith="prepare_part", state=Job.State.DONE).count() == 6


def test_what_was_derived_is_kept_until_the_papers_change(db):
    store(papers(3))
    assert corpus().memory.recall("answer", lambda: 1) == corpus().memory.recall("answer", lambda: 2) == 1
    assert replace(corpus(), orcids={}).memory.recall("answer", lambda: 3) == 3
    store(papers(1))
    assert corpus().memory.recall("answer", lambda: 4) == 4


@pytest.mark.parametrize(("key", "derived"), [("same", [[1, 2], [3]]), ("other", [[1, 2], [3, 2]])])
def test_only_new_items_are_derived(tmp_path, key, derived):
    asked = []

    def squares(numbers):
        asked.append(numbers)
        return [number**2 for number in numbers]

    assert Memory(tmp_path).recall_each("squares", [1, 2, 1], squares, "same") == [1, 4, 1]
    assert Memory(tmp_path).recall_each("squares", [3, 2], squares, key) == [9, 4]
    assert asked == derived
