import pytest
from django.core.management import CommandError

from matching.cascade import Options
from matching.errors import Refused
from matching.linking import start_run
from matching.models import Job, Link
from tests.invented import academic
from tests.llm.conftest import decisions, finding, run
from tests.processes import lead, wait_for

pytestmark = pytest.mark.usefixtures("country")


def prompt_about(server, title):
    (prompt,) = [prompt for prompt in server.prompts if title in prompt]
    return prompt


def test_llm_asks_one_token_about_every_pair_and_records_the_cost(server):
    summary, candidates = run("llm")
    assert decisions(candidates) == {"1": "match", "2": "match", "3": "no_match", "4": "review"}
    assert candidates["1"].probability == pytest.approx(0.99)
    assert {request["max_tokens"] for request in server.requests} == {1}
    assert not any("AUTOMATIC EVIDENCE" in prompt for prompt in server.prompts)
    cost = summary["llm"]
    assert (cost["calls"], cost["generated_tokens"], cost["failed"]) == (4, 4, 0)
    assert cost["prompt_tokens"] > 400
    assert cost["seconds"] > 0
    assert "warning" not in summary


@pytest.mark.parametrize(("enrichment", "overlap", "labels"), [("coupling", 1, 0), ("spreading", 0, 1), ("both", 1, 1)])
def test_llm_enriched_shows_the_evidence_that_is_asked_for(server, enrichment, overlap, labels):
    run("llm-enriched", enrichment=enrichment)
    assert prompt_about(server, "Fast circuits").count("Of the 4 works that the profile cites, 3 (75.0%)") == overlap
    heart = prompt_about(server, "Heart valves")
    assert [heart.count(f"profile's {level}, as predicted") for level in ("field", "group", "area")] == [labels] * 3
    assert ("cardiovascular" in heart.lower()) == labels


def test_lead_asks_only_at_or_below_the_threshold(server):
    summary, candidates = run("lead")
    assert summary["llm"]["questions"] == 3
    assert [(candidates[p].stage, candidates[p].decision) for p in "123"] == [
        ("coupling", "match"),
        ("llm", "match"),
        ("llm", "no_match"),
    ]
    assert run("lead", threshold=0.75)[0]["llm"]["questions"] == 4


def test_lead_leaves_an_unsure_verdict_to_a_curator(server):
    server.opinion = lambda prompt: 0.7
    candidate = run("lead")[1]["2"]
    assert (candidate.decision, candidate.reason, candidate.predicted) == ("review", "llm_unsure", True)


def test_lead_gives_no_profile_to_two_academics(server):
    academic(university="padova")
    _, candidates = run("lead")
    assert {(candidates[p].decision, candidates[p].reason) for p in "12"} == {("review", "namesakes")}
    assert not Link.objects.filter(origin=Link.Origin.RUN).exists()


def test_without_a_server_lead_predicts_as_coupling_and_the_others_refuse():
    _, candidates = run("lead")
    assert decisions(candidates) == {"1": "match", "2": "review", "3": "review", "4": "review"}
    for method in ("llm", "llm-enriched"):
        with pytest.raises(CommandError, match="needs an LLM"):
            lead("link", "--method", method)


def test_the_papers_way_generates_its_answers(server):
    summary = lead("link", "--method", "llm", "--answers", "generated", "--metadata", "abstracts", "--sample", 10)
    assert (summary["match"], summary["no_match"], summary["review"]) == (2, 1, 1)
    assert {request["max_tokens"] for request in server.requests} == {700}
    assert "We solder." in prompt_about(server, "Rare circuits")


def test_a_profile_without_papers_costs_no_call(server, tmp_path):
    pairs = tmp_path / "pairs.tsv"
    pairs.write_text("id\tname\tsurname\tRF\tAD\tuniversity\tAUID\n1\tAda\tInventata\t09/E3\t\tBologna\t55500000001\n")
    assert lead("link", "--method", "llm", "--pairs", pairs)["review"] == 1
    assert not server.requests


def test_answers_are_cached_by_model_and_prompt(server, settings):
    first = decisions(run()[1])
    summary, candidates = run()
    assert (summary["llm"]["calls"], summary["llm"]["cached"], decisions(candidates)) == (0, 4, first)
    assert run(metadata="abstracts")[0]["llm"]["calls"] == 1
    settings.LEAD_LLM = server.settings | {"LEAD_LLM_MODEL": "another"}
    assert run()[0]["llm"]["calls"] == 4


@pytest.mark.parametrize(
    "bad", [{"LEAD_LLM_URL": "localhost:8000"}, {"LEAD_LLM_CONCURRENCY": "many"}, {"LEAD_LLM_KEY": "sécret\nkey"}]
)
def test_a_bad_setting_is_named(server, settings, bad):
    settings.LEAD_LLM = server.settings | bad
    with pytest.raises(Refused, match=next(iter(bad))) as refusal:
        run()
    assert "cret" not in str(refusal.value)


def test_a_worker_of_the_llm_queue_gets_the_verdicts_and_then_writes_reasons_for_curators(server, installation):
    installation.start("worker", **server.settings)
    job = start_run("scopus", Options(method="lead"), "admin")
    reasons = wait_for(Job.objects.filter(function__endswith="write_reasons", finished_at__isnull=False).first)
    assert (reasons.queue, reasons.result["written"]) == ("llm", 1)
    assert [step.queue for step in job.steps.all()] == ["llm"]
    said = {c.profile.author_id: finding(c, "llm") for c in job.run.candidates.filter(stage="llm")}
    assert [profile for profile, values in said.items() if "reason" in values] == ["4"]
    assert said["4"]["reason"].startswith("The papers are")
    verdict, reason = (prompt for prompt in server.prompts if "puzzles" in prompt)
    assert verdict.rpartition("\n")[0] == reason.rpartition("\n")[0]


def test_no_reasons_are_written_when_nothing_reaches_a_curator(server):
    server.opinion = lambda prompt: 0.01
    run("lead")
    assert not Job.objects.filter(function__endswith="write_reasons").exists()
