import pytest

from matching.jobs import run_here
from matching.linking import link
from matching.models import Candidate
from tests.invented import academic, author, paper, store
from tests.llm.stand_in import LlmStandIn

CIRCUITS = ("c1", "c2", "c3", "c4")


@pytest.fixture
def server(settings):
    """It says yes to papers on circuits, and no to the rest."""
    with LlmStandIn(lambda prompt: 0.99 if "circuits" in prompt else 0.5 if "puzzles" in prompt else 0.02) as stand_in:
        settings.LEAD_LLM = stand_in.settings
        yield stand_in


@pytest.fixture
def country(transactional_db):
    """Ada Inventata works in electronics. Profile 1 cites what her field cites; 2, 3 and 4 do not."""
    academic("Bruno", "Seme", ids=["100"])
    academic("Carla", "Semina", field="06/D1", ids=["200"])
    academic(discipline="ING-INF/01")
    bruno, carla = author("100", "Bruno", "Seme"), author("200", "Carla", "Semina")
    store(
        [
            paper(bruno, references=CIRCUITS),
            paper(carla, references=("h1", "h2")),
            paper(author("1"), title="Fast circuits", references=(*CIRCUITS[:3], "x")),
            paper(
                author("2"), title="Rare circuits", keywords=("low power",), abstract="We solder.", references=("y",)
            ),
            paper(author("3"), carla, title="Heart valves", references=("h1", "h2")),
            paper(author("4"), title="Logic puzzles"),
        ]
    )


def crowd(number):
    """That many more profiles of Ada's name, numbered from 1000."""
    store([paper(author(str(1000 + n)), title=f"Study {n} of circuits") for n in range(number)])


def run(method="llm", **options):
    """The run's summary, and its candidates by author id."""
    summary = run_here(link, {"source": "scopus", "options": {"method": method, **options}})
    candidates = Candidate.objects.filter(run=summary["run"]).select_related("profile")
    return summary, {candidate.profile.author_id: candidate for candidate in candidates}


def decisions(candidates):
    return {profile: candidate.decision for profile, candidate in candidates.items()}


def finding(candidate, kind):
    return next(found["values"] for found in candidate.evidence if found["kind"] == kind)
