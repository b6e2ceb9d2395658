import gzip
import json

import pytest
from django.core.management import CommandError, call_command

from matching.clustering import batch
from tests.clustering.people import write_files
from tests.processes import lead

PEOPLE = {"ada_inventata": {"optics": 14, "law": 9}, "ugo_finto": {"botany": 12, "algebra": 8, "music": 7}}


@pytest.fixture
def files(tmp_path):
    return write_files(tmp_path, PEOPLE)


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


def change(path, edit):
    content = read(path)
    path.write_text(json.dumps(edit(content) or content), encoding="utf-8")


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--method", "bond"],
        ["--method", "bond+", "--epochs", 3],
        ["--method", "bond", "--epochs", 3, "--clusterer", "optics", "--lambda", 1, "--heads", 4],
        ["--method", "bond", "--epochs", 3, "--clusterer", "hdbscan", "--relations", "coauthor", "--lambda", 0],
    ],
)
def test_each_method_finds_the_people_under_each_name(tmp_path, files, options):
    result = lead("cluster", *files, "--truth", tmp_path / "truth.json", "--jobs", 1, *options)
    assert read(tmp_path / "out.json") == read(tmp_path / "truth.json")
    assert result["mean"]["f1"] == result["scores"]["ugo_finto"]["b3_f1"] == pytest.approx(1)


def test_several_processes_give_the_same_clusters(tmp_path, files):
    lead("cluster", *files, "--jobs", 2)
    assert read(tmp_path / "out.json") == read(tmp_path / "truth.json")


def test_scores_are_printed_for_each_name_with_their_mean(tmp_path, files, capsys):
    call_command("cluster", *map(str, files), "--truth", tmp_path / "truth.json")
    rows = [line.split() for line in capsys.readouterr().out.splitlines()[-3:]]
    assert rows == [[name, *["1.0000"] * 6] for name in (*PEOPLE, "Mean")]


def test_the_training_layout_serves_as_names_and_as_truth(tmp_path, files):
    nested = {
        name: {f"id{n}": ids for n, ids in enumerate(each)} for name, each in read(tmp_path / "truth.json").items()
    }
    (tmp_path / "names.json").write_text(json.dumps(nested), encoding="utf-8-sig")
    assert lead("cluster", *files, "--truth", tmp_path / "names.json")["mean"]["f1"] == 1


def test_gzip_is_read_and_written(tmp_path, files):
    (tmp_path / "papers.json.gz").write_bytes(gzip.compress((tmp_path / "papers.json").read_bytes()))
    lead("cluster", *files, "--papers", tmp_path / "papers.json.gz", "--out", tmp_path / "out.json.gz")
    assert json.loads(gzip.decompress((tmp_path / "out.json.gz").read_bytes())) == read(tmp_path / "truth.json")


def test_missing_and_malformed_papers_are_listed_and_stay_in_the_output(tmp_path, files):
    change(tmp_path / "names.json", lambda names: names["ugo_finto"].append("absent"))
    change(tmp_path / "papers.json", lambda papers: papers["law-0"].update(authors=7))
    rejected = lead("cluster", *files)["rejected"]
    assert [(row["row"], row["reason"].split("'")[1]) for row in rejected] == [(1, "law-0"), (2, "absent")]
    clusters = read(tmp_path / "out.json")
    assert ["absent"] in clusters["ugo_finto"]
    assert ["law-0"] in clusters["ada_inventata"]


@pytest.mark.parametrize("method", ["auto", "bond"])
def test_names_with_no_paper_or_only_empty_ones_are_answered(tmp_path, files, method):
    (tmp_path / "names.json").write_text('{"a_b": [], "c_d": [1], "": ["2", "3"]}')
    (tmp_path / "papers.json").write_text('{"1": {}, "2": {"year": "", "authors": [{}]}, "3": {"title": null}}')
    lead("cluster", *files, "--method", method, "--jobs", 1)
    clusters = read(tmp_path / "out.json")
    assert (clusters["a_b"], clusters["c_d"]) == ([], [["1"]])
    assert sorted(paper for group in clusters[""] for paper in group) == ["2", "3"]


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("names.json", "[]", "names.json is not a UTF-8 JSON object of names"),
        ("papers.json", '{"law-0": {', "papers.json is not a UTF-8 JSON object of paper ids"),
        ("papers.json", "{}", "has no usable paper"),
        ("truth.json", '{"other": []}', "has none of the names"),
        ("truth.json", '{"ada_inventata": ["law-0", "law-1"]}', "a list of ids a person"),
        ("truth.json", "{}", "has none of the names"),
    ],
)
def test_a_bad_file_is_refused_and_nothing_is_written(tmp_path, files, file, content, message):
    (tmp_path / file).write_text(content)
    with pytest.raises(CommandError, match=message):
        lead("cluster", *files, "--truth", tmp_path / "truth.json")
    assert not (tmp_path / "out.json").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--method", "bond", "--lambda", 2], "Lambda lies between"),
        (["--eps", 0.2], "no effect on --method auto"),
        (["--jobs", 0], "at least 1"),
        (["--out", "no/such/folder/out.json"], "cannot be written"),
    ],
)
def test_a_bad_option_is_refused(files, options, message):
    with pytest.raises(CommandError, match=message):
        lead("cluster", *files, *options)


def test_an_input_is_never_overwritten(tmp_path, files):
    with pytest.raises(CommandError, match="one of the input files"):
        lead("cluster", *files, "--out", tmp_path / "papers.json")


def test_a_name_too_large_for_bond_is_refused(tmp_path, files):
    (tmp_path / "names.json").write_text(json.dumps({"wei_wang": list(range(8001))}))
    with pytest.raises(CommandError, match="has 8,001 papers"):
        lead("cluster", *files, "--method", "bond")


def test_without_pytorch_bond_names_the_extra(files, monkeypatch):
    monkeypatch.setattr(batch, "find_spec", lambda name: None)
    with pytest.raises(CommandError, match="extra `bond`"):
        lead("cluster", *files, "--method", "bond")
