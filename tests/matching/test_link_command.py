import csv
import subprocess
import sys

import pytest
from django.core.management import CommandError

from matching.links import Settled, set_verdicts
from matching.models import Candidate, HeldOut, Link, Run
from tests.invented import academic, author, paper, profile, store
from tests.processes import lead
from tests.shared import shared

pytestmark = pytest.mark.django_db
HEADER = "id\tname\tsurname\tRF\tAD\tuniversity\tAUID\tclass\n"


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def decide(tmp_path, method, *pairs):
    rows = (f"{name}\t{name}\tInventata\t09/E3\tING-INF/01\tBologna\t{author_id}\t0\n" for name, author_id in pairs)
    (tmp_path / "pairs.tsv").write_text(HEADER + "".join(rows))
    result = lead("link", "--method", method, "--pairs", tmp_path / "pairs.tsv", "--out", tmp_path / "out.tsv")
    return result, [(row["predicted"], row["decision"]) for row in rows_of(tmp_path / "out.tsv")]


@pytest.fixture
def ada():
    academic("Seme", ids=["7000000001"])
    store(
        [
            paper(author("7000000001", "Seme"), references=("a", "b")),
            paper(author("7000000002"), references=("a", "c")),
            paper(author("7000000003", "A."), references=("x", "y")),
        ]
    )
    return academic()


def test_lead_links_above_the_threshold_and_leaves_the_rest_to_curators(ada):
    result = lead("link", "--method", "lead")
    assert (result["match"], result["review"], result["seeds_per_field"]) == (1, 1, {"09/E3": 1})
    assert Link.objects.get(academic=ada).profile.author_id == "7000000002"
    assert Candidate.objects.get(decision="review").evidence[0]["values"] == {"shared": 0, "total": 2, "field": "09/E3"}
    assert "Deciding" in dict(Run.objects.get().job.timings)


def test_a_file_of_pairs_is_decided_as_if_unjudged_and_changes_nothing(ada, tmp_path):
    set_verdicts("scopus", {ada.pk: {profile("7000000003").pk: Settled("yes")}})
    before = list(Link.objects.values())
    pairs = ("Ada", "7000000003"), ("Stranger", "7000000002"), ("Ada", "7000000009")
    result, decisions = decide(tmp_path, "coupling", *pairs)
    assert decisions == [("0", "no_match"), ("1", "match"), ("0", "review")]
    assert (result["seeds"], list(Link.objects.values()), Run.objects.current("scopus")) == (1, before, None)


def test_confirmed_links_are_seeds_unless_held_out_and_automatic_ones_never(ada):
    set_verdicts("scopus", {ada.pk: {profile("7000000003").pk: Settled("yes")}})
    lead("link", "--method", "coupling")
    assert lead("link", "--method", "coupling")["seeds"] == 2
    HeldOut.objects.create(source="scopus", author_id="7000000003")
    assert lead("link", "--method", "coupling")["seeds"] == 1
    assert Candidate.objects.values("run").distinct().count() == 2


@pytest.mark.parametrize("method", ["coupling", "spreading", "lead"])
def test_the_papers_methods_refuse_to_run_without_seeds(method):
    academic()
    store([paper(author("7000000002"))])
    with pytest.raises(CommandError, match="needs seeds"):
        lead("link", "--method", method)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--method", "llm"], "LEAD_LLM_URL"),
        (["--years", "2023-2016"], "first year"),
        (["--error", "5"], "such as 0.01 or 1%"),
        (["--error", "50%"], "bad value for error: expected a number <= 0.25"),
        (["--threshold", "0,2"], "no effect on the method auto"),
        (["--out", "decisions.pdf"], "must end in"),
        (["--source", "openalex"], "no OpenAlex papers"),
    ],
)
def test_what_cannot_work_is_refused_with_its_cause(ada, arguments, message):
    with pytest.raises(CommandError, match=message):
        lead("link", *arguments)


def test_on_real_records_the_decisions_are_the_baselines_and_the_right_pairs_are_found(tmp_path):
    folder = shared("data/link-benchmark")
    subprocess.run([sys.executable, shared("baselines/paper_methods.py"), folder, tmp_path / "oracle.tsv"], check=True)
    oracle = rows_of(tmp_path / "oracle.tsv")
    lead("import_registry", folder / "registry.csv")
    lead("import_papers", folder / "papers.jsonl.gz")
    for method, allowed in (("coupling", 0), ("spreading", 5)):
        lead("link", "--method", method, "--pairs", folder / "pairs.tsv", "--out", tmp_path / "out.tsv")
        ours = rows_of(tmp_path / "out.tsv")
        assert sum(a[method] != b["predicted"] for a, b in zip(oracle, ours, strict=True)) <= allowed

    lead("link", "--method", "coupling", "--out", tmp_path / "all.tsv")
    candidates = rows_of(tmp_path / "all.tsv")
    found = {(row["RF"], row["AUID"]) for row in candidates}
    right = [(row["RF"], row["AUID"]) for row in oracle if row["class"] == "1"]
    assert sum(pair in found for pair in right) / len(right) >= 0.995
    assert len(candidates) / len({row["id"] for row in candidates}) < 3
