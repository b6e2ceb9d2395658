from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from sklearn import metrics

from annotation.evaluation import trials
from annotation.models import Case
from lead_site.synthetic import generate
from matching.models import Academic, Link, Run
from tests.gold.helpers import ADA, HEADER, answer, read_rows, write_table
from tests.llm.stand_in import completion
from tests.processes import lead

MEASURES = ("precision", "recall", "f1", "accuracy")


def printed(*arguments):
    call_command("evaluate", *map(str, arguments), stdout=(out := StringIO()))
    return " ".join(out.getvalue().split())


def test_the_figures_are_scikit_learns_for_what_link_predicts(db, tmp_path):
    files = generate(tmp_path, 100)
    lead("import_registry", files.registry)
    lead("import_papers", files.papers)
    result = lead("evaluate", "--gold", files.pairs)
    assert not Run.objects.exists()
    assert not Case.objects.exists()
    assert (set(result["methods"]), set(result["not_run"])) == (
        {"auto", "coupling", "spreading"},
        {"llm", "llm-enriched", "lead"},
    )

    def expected(*options):
        lead("link", "--pairs", files.pairs, "--out", out := tmp_path / "out.tsv", *options)
        truth, predicted = zip(*((row["class"], row["predicted"]) for row in read_rows(out.read_bytes())), strict=True)
        shares = metrics.precision_recall_fscore_support(truth, predicted, average="binary", pos_label="1")[:3]
        return pytest.approx([*shares, metrics.accuracy_score(truth, predicted)])

    for method, found in result["methods"].items():
        assert [found[name] for name in MEASURES] == expected("--method", method)
        assert found["intervals"]["f1"][0] <= found["f1"] <= found["intervals"]["f1"][1]
        assert sum(area["true_positives"] for area in found["areas"].values()) == found["true_positives"]
        assert isinstance(found["seconds"], float)
    window, level = result["sweeps"]["windows"][0], result["sweeps"]["levels"][0]
    settings = "--years", "{}-{}".format(*window["years"]), "--threshold", window["threshold"]
    assert [window[name] for name in MEASURES] == expected("--method", "coupling", *settings)
    assert [level[name] for name in MEASURES] == expected("--method", "spreading", "--level", level["level"])


def test_what_is_scored_is_never_learned_from(country, curator, monkeypatch):
    ada = Academic.objects.get(given="Ada")
    answer(curator, ada, {"1": "yes", "2": "yes", "3": "no", "4": "mixed"})
    lead("release", "v1")
    answer(curator, ada, {"6": "yes", "7": "no"})
    links, problems, decide = list(Link.objects.values()), [], trials.decide
    monkeypatch.setattr(trials, "decide", lambda *given: problems.append(given[2]) or decide(*given))
    result = lead("evaluate", "--gold", "v1", "--methods", "coupling", "--no-sweeps")
    [problem] = problems
    assert {pair.profile for pair in [*problem.seeds, *problem.rejections]} == {"100", "200", "6", "7"}
    # As a seed, profile 2 would share all its references with the field.
    assert (result["pairs"], result["mixed"], result["methods"]["coupling"]["recall"]) == (3, 1, 0.5)
    assert list(Link.objects.values()) == links


def test_lead_is_scored_without_an_llm_when_it_is_picked_out(gold):
    text = printed("--gold", gold, "--methods", "lead", "llm")
    assert "lead | 100.0 | 33.3 | 50.0 | 60.0 |" in text
    assert "Without an LLM, lead predicts as coupling does." in text


def test_the_report_says_what_was_not_run_and_what_had_no_papers(gold):
    text = printed("--gold", gold)
    for part in (
        "Pairs with no papers to judge by: 1.",
        "Not run: llm, llm-enriched, lead. There is no LLM",
        "coupling | 100.0 | 33.3 | 50.0 | 60.0 |",
        "lead | not run |",
        "(Table 11)",
        "(Table 12) Not run.",
        "09 Industrial and information engineering | 5 | 3 |",
    ):
        assert part in text


def test_with_the_papers_settings_its_figures_stand_beside_ours(gold, server):
    result = lead("evaluate", "--gold", gold, "--paper", "--methods", "llm", "llm-enriched", "lead")
    assert [(found["recall"], found["precision"]) for found in result["methods"].values()] == [(2 / 3, 1)] * 3
    assert [len(result["sweeps"][table]) for table in ("prompts", "sensitivity")] == [7, 12]
    assert all("f1" in row and "published" in row for rows in result["sweeps"].values() for row in rows)
    assert [result["options"][method]["enrichment"] for method in ("llm-enriched", "lead")] == ["coupling", "both"]
    assert all("response_format" in request for request in server.requests if "PROFILE" in str(request))
    assert any("We solder." in prompt for prompt in server.prompts)
    text = printed("--gold", gold, "--paper", "--methods", "lead", "--no-sweeps")
    for part in (
        "lead | 100.0 (96.2) | 66.7 (97.2) | 80.0 (96.7) | 80.0 (95.7) |",
        "References of the candidates, 2016–2023: on 3 of 4 papers (scopus: 7)",
        "not the paper's gold standard",
        "came from the cache",
    ):
        assert part in text


def test_failed_calls_are_counted_and_a_method_with_no_answers_has_no_figures(gold, server):
    server.fault = lambda prompt, _: completion("?") if "PROFILE" in prompt else None
    result = lead("evaluate", "--gold", gold, "--methods", "llm", "--no-sweeps")
    assert (result["methods"], result["not_run"]["llm"][:19]) == ({}, "All 4 calls failed.")
    server.fault = lambda prompt, _: completion("?") if "Rare circuits" in prompt else None
    found = lead("evaluate", "--gold", gold, "--methods", "llm", "--no-sweeps")["methods"]["llm"]
    assert (found["failed_calls"], found["true_positives"], found["automatic_errors"]) == (1, 1, 0)
    assert "Failed calls" in printed("--gold", gold, "--methods", "lead")


def test_bad_rows_are_listed_and_another_sources_pairs_left_out(country, tmp_path):
    rows = [(*ADA, "1", "1"), (*ADA, "5.72E+10", "1"), (*ADA, "A5000000001", "0")]
    result = lead("evaluate", "--gold", write_table(tmp_path / "g.tsv", rows), "--methods", "coupling")
    assert (result["pairs"], result["in_other_sources"], [row["row"] for row in result["rejected"]]) == (1, 1, [3])


def test_a_request_that_makes_no_sense_is_refused(db, tmp_path):
    gold = write_table(tmp_path / "g.tsv", [(*ADA, "1", "1")])
    for arguments, cause in (
        (["absent"], "neither a file nor a release"),
        ([write_table(tmp_path / "bare.tsv", [(*ADA, "1")], HEADER[:7])], "no label"),
        ([gold, "--source", "scopus", "--paper", "--threshold", "0.2"], "fix threshold"),
    ):
        with pytest.raises(CommandError, match=cause):
            lead("evaluate", "--gold", *arguments)
