"""Against llama.cpp with SmolLM2-135M (`make test-llm`). That model tests the protocol, and not accuracy."""

import csv
import os

import pytest

from matching.jobs import run_here
from matching.llm.reasons import write_reasons
from matching.llm.server import Server, read_settings
from tests.invented import author, paper, store
from tests.llm.conftest import run
from tests.processes import lead
from tests.shared import shared

pytestmark = pytest.mark.llm


@pytest.fixture(autouse=True)
def real_server(settings):
    if "TEST_LLM_URL" not in os.environ:
        pytest.skip("needs the server that .ci/test-llm starts")
    url = os.environ["TEST_LLM_URL"]
    settings.LEAD_LLM = {"LEAD_LLM_URL": url, "LEAD_LLM_MODEL": "smollm2-135m", "LEAD_LLM_TIMEOUT": "300"}


def test_the_context_is_found_and_an_overflow_is_cured_by_dropping_papers(country):
    with Server(read_settings()) as server:
        assert server.context == 1024
    # Digits take a token each, so the first guess at what fits is wrong.
    store([paper(author("1"), title=f"{7**n % 10**60}", year=2000 + n % 20) for n in range(100, 160)])
    cost = run("llm")[0]["llm"]
    assert cost["failed"] == 0
    assert cost["calls"] > cost["questions"] == 4


def test_a_reason_is_written_or_counted_as_failed(country):
    summary, _ = run("lead")
    totals = run_here(write_reasons, {"run_id": summary["run"]})
    print(totals)
    assert totals["written"] + totals["failed"] == summary["review"] - summary["llm"]["failed"]


def test_every_method_runs_on_the_benchmark_and_a_weak_model_does_auto_no_harm(transactional_db, settings, tmp_path):
    folder = shared("data/link-benchmark")
    lead("import_registry", folder / "registry.csv")
    lead("import_papers", folder / "papers.jsonl.gz")
    lines = (folder / "pairs.tsv").read_text("utf-8").splitlines()

    def link(method, pairs, *options):
        file, out = tmp_path / "pairs.tsv", tmp_path / "out.tsv"
        file.write_text("\n".join(lines[: pairs + 1]), "utf-8")
        summary = lead("link", "--method", method, "--pairs", file, "--out", out, "--sample", 3, *options)
        with out.open(encoding="utf-8-sig") as table:
            rows = list(csv.DictReader(table, delimiter="\t"))
        errors = sum(row["predicted"] != row["class"] for row in rows)
        print(method, pairs, *options, f"errors {errors}, review {summary['review']}", summary.get("llm"))
        return summary.get("llm"), errors, summary["review"]

    for method in ("llm", "llm-enriched", "lead"):
        cost = link(method, 8)[0]
        assert cost["questions"] > cost["failed"] == 0
    token, generated = link("llm", 4, "--metadata", "keywords")[0], link("llm", 4, "--answers", "generated")[0]
    assert 0 < token["generated_tokens"] < generated["generated_tokens"] / 10

    cost, *with_model = link("auto", 160)
    settings.LEAD_LLM = {}
    _, *alone = link("auto", 160)
    assert cost["trial"] >= 16
    assert cost["failed"] == 0
    assert with_model[0] <= alone[0]
    assert with_model[1] <= alone[1]
