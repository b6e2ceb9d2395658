"""What a replaced worker and old runs leave behind."""

import pytest

from annotation.cases import case_for
from annotation.judging import judge
from annotation.models import Judgement
from matching import linking
from matching.jobs import submit
from matching.jobs.work import perform
from matching.models import Candidate, Run
from tests.faults.cluster import lapse, outcome
from tests.invented import academic, author, paper, profile, store
from tests.processes import lead


@pytest.fixture
def ada(db):
    academic("Ugo", "Fittizio", ids=["1"])
    store([paper(author("1", "Ugo", "Fittizio"), references=("r",)), paper(author("2"), references=("r",))])
    return academic()


@pytest.mark.parametrize("silent_in", ["decide", "profile_ids"])
def test_a_worker_that_was_taken_for_dead_and_replaced_spoils_nothing_when_it_goes_on(ada, monkeypatch, silent_in):
    job = submit(linking.link, {"source": "scopus", "options": {"method": "coupling"}}, lane=linking.LANE)
    usual, published = getattr(linking, silent_in), []

    def replaced_meanwhile(*arguments):
        monkeypatch.undo()
        result = usual(*arguments)
        lapse(job)
        perform(job.pk)
        published.append(outcome())
        return result

    monkeypatch.setattr(linking, silent_in, replaced_meanwhile)
    perform(job.pk)
    job.refresh_from_db()
    assert job.state == "done" and published[0][0] and [outcome()] == published


def test_old_runs_are_pruned_but_not_the_evidence_that_a_judgement_was_made_on(ada, curator):
    first = Run.objects.get(pk=lead("link", "--method", "coupling")["run"])
    findings = first.candidates.get(academic=ada).evidence
    judge(curator, case_for(ada, "scopus"), {profile("2").pk: "yes"})
    for _ in range(linking.RUNS_KEPT + 1):
        lead("link", "--method", "coupling")
    assert not first.candidates.exists() and Candidate.objects.values("run").distinct().count() <= linking.RUNS_KEPT
    kept = Judgement.objects.get().evidence
    assert kept["run"] == first.pk and findings and [shown["evidence"] for shown in kept["profiles"]] == [findings]
