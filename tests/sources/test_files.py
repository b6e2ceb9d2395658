import gzip
import json

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from matching.errors import Refused
from matching.sources import files
from matching.sources.files import read_papers
from matching.sources.paper import Affiliation, Author, Paper
from tests.shared import shared
from tests.sources.papers import author, paper
from tests.sources.stand_ins import as_openalex
from tests.sources.stand_ins.openalex import work

RECORD = {"id": "85001", "title": "Così è", "year": 2020, "authors": [{"id": "701", "surname": "Nicolò"}]}
PAPER = Paper("85001", "Così è", (Author("701", surname="Nicolò"),), year=2020)
LINE = json.dumps(RECORD, ensure_ascii=False)


@pytest.fixture
def read(tmp_path):
    def read(content):
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        (tmp_path / "file").write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_papers(tmp_path / "file", "papers"))

    return read


@pytest.mark.parametrize(
    "content",
    [
        f"{LINE}\n{LINE}",
        f"\ufeff{LINE}\r\n\r\n  \r\n{LINE}\r\n",
        f"{LINE}\n{LINE}\n".encode("utf-16"),
        gzip.compress(f"{LINE}\n".encode()) * 2,
        f"[{LINE}, {LINE}]",
        json.dumps([RECORD, RECORD], indent=2),
        f"[\n{LINE},\n{LINE}\n]",
    ],
    ids=["plain", "windows", "utf-16", "gzip members", "array", "indented array", "array by lines"],
)
def test_the_paper_format_is_read_however_it_was_saved(read, content):
    assert read(content) == [PAPER, PAPER]


@pytest.mark.parametrize(
    "changes",
    [
        {"keywords": None, "subjects": None, "references": None, "source": None, "doi": None},
        {"id": 85001, "year": "2020", "authors": [{"id": 701.0, "surname": "Nicolò", "affiliations": None}]},
        {"id": "2-s2.0-85001", "source": "Scopus", "authors": [{"id": "AUTHOR_ID:701", "surname": "Nicolò"}]},
        {"id": " 85001 ", "title": "Così\0 è", "unknown": 1},
    ],
)
def test_values_as_people_write_them_give_the_same_paper(read, changes):
    assert read(RECORD | changes) == [PAPER]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (json.dumps(RECORD | {"year": 20}), "year 20"),
        (json.dumps(RECORD | {"year": "soon"}), "not a whole number"),
        (json.dumps(RECORD | {"source": "wos"}), "'wos'"),
        (json.dumps(RECORD | {"id": "8\0"}), "NUL"),
        (json.dumps(RECORD | {"id": ""}), "no id"),
        (json.dumps(RECORD | {"authors": [{"id": "7" * 65}]}), "longer than 64"),
        (json.dumps(RECORD | {"authors": [{"id": "5.72E+10"}]}), "spreadsheet"),
        (json.dumps(RECORD | {"authors": "Rossi"}), "list of objects"),
        (json.dumps({"id": "1", "authors": []}), "no title"),
        ('{"id": "1", "tit', "not valid JSON"),
        ("3", "JSON object"),
    ],
)
def test_a_bad_line_is_rejected_with_its_row_and_cause_also_when_it_comes_first(read, line, cause):
    rejected, good = read(f"\n{line}\n{LINE}\n")
    assert (rejected["file"], rejected["row"], good) == ("papers", 2, PAPER)
    assert cause in rejected["reason"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"Cognome e Nome,Ateneo\nROSSI Alba,BOLOGNA\n", "not a file of papers"),
        (bytes(range(256)) * 4, "not a file of papers|damaged"),
        (b"PK\x03\x04", "workbook"),
        (b"<search-results/>", "XML"),
        (b'{"name": "x"}\n{"name": "y"}\n', "no paper can be read"),
        (json.dumps([RECORD], indent=1)[:-9], "not valid JSON"),
        (gzip.compress(f"{LINE}\n".encode() * 50)[:-12], "cut off"),
        (b"[" * 100_000, "not valid JSON"),
    ],
    ids=range(9),
)
def test_a_file_that_cannot_be_read_is_refused_by_name(read, content, cause):
    with pytest.raises(Refused, match=f"^papers: .*({cause})"):
        read(content)


@pytest.mark.parametrize(
    ("limit", "content", "cause"),
    [
        ("MAX_FILE_BYTES", f"{LINE}\n" * 50, "larger than the limit"),
        ("MAX_UNPACKED_BYTES", gzip.compress(f"{LINE}\n".encode() * 50), "unpacks to more"),
        ("MAX_LINE_BYTES", json.dumps(RECORD | {"title": "x" * 2000}), "line is longer"),
        ("MAX_DOCUMENT_BYTES", json.dumps([RECORD] * 50), "one JSON document"),
    ],
    ids=range(4),
)
def test_a_file_past_a_limit_is_refused(read, monkeypatch, limit, content, cause):
    monkeypatch.setattr(files, limit, 1000)
    with pytest.raises(Refused, match=cause):
        read(content)


def test_a_gzip_bomb_is_refused_long_before_its_end(read):
    with pytest.raises(Refused, match="times its size"):
        read(gzip.compress((b" " * 2**16 + b"\n") * 2**8) * 1000)


def test_endless_blank_lines_are_refused_sooner_still(read):
    with pytest.raises(Refused, match="blank lines in a row"):
        read(gzip.compress(LINE.encode()) + gzip.compress(b"\n" * 2**20) * 5000)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(Refused, match="gone: No such file"):
        list(read_papers(tmp_path / "gone", "gone"))


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["id", "$", "author"]), inner),
    max_leaves=5,
)
KEYS = [*Paper.__struct_fields__, "authorships", "topics", "abstract_inverted_index", "dc:identifier", "author"]
KEYS += ["affiliation", "coredata", "search-results", "abstracts-retrieval-response", "author-count"]


@settings(derandomize=True, max_examples=80, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(st.sampled_from(KEYS), JSON, max_size=3))
def test_any_record_is_rejected_or_gives_a_paper_that_can_be_stored(read, changes):
    for found in read(f"{LINE}\n{json.dumps(RECORD | changes)}"):
        if isinstance(found, Paper):
            encoded = msgspec.json.encode(found)
            assert msgspec.json.decode(encoded, type=Paper) == found
            assert found.id and b"\\u0000" not in encoded


def test_an_openalex_work_gives_its_paper_in_a_snapshot_part_and_in_a_page_of_the_api(read):
    at = (Affiliation("Università di Bologna"),)
    original = as_openalex(
        paper(1, author(7, "Anna Maria", "De Luca", at), abstract="to be or not to be", references=("5",), venue="Acta")
    )
    extra = work(original) | {"id": "https://openalex.org/W2", "is_xpac": True}
    assert read(gzip.compress(f"{json.dumps(work(original))}\n{json.dumps(extra)}\n".encode())) == [original]
    assert read(json.dumps({"meta": {}, "results": [work(original)]}, indent=1)) == [original]


def test_openalex_placeholders_are_not_authors_ids(read):
    names = [author(id, "Ugo", "Neri") for id in ("9999999999", "5317838346")]
    (found,) = read(work(as_openalex(paper(1, *names, Author(None, "Ada", "Neri")))))
    assert [(one.id, one.surname) for one in found.authors] == [(None, "Neri")] * 3


@pytest.mark.parametrize(("name", "count"), [("works_2025.jsonl", 5), ("works_api_2026.jsonl", 6)])
def test_recorded_openalex_works_are_read_whole(name, count):
    path = shared(f"data/services/openalex/{name}")
    found = list(read_papers(path, name))
    assert len(found) == count
    for one, record in zip(found, map(json.loads, path.read_text(encoding="utf-8").splitlines()), strict=True):
        assert (one.source, f"https://openalex.org/{one.id}") == ("openalex", record["id"])
        assert len(one.authors) == len(record["authorships"])
        assert len(one.references) == len(set(record["referenced_works"]))
