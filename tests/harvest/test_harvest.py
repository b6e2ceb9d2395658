from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from matching.models import Academic, Job, Profile, Search, StoredAnswer
from matching.sources.paper import NAMESPACE_BITS, REFERENCE_NAMESPACES, pack
from tests.harvest.cast import academic, linked, nominated, stored
from tests.invented import published_run
from tests.sources.papers import LYON, author, paper
from tests.sources.stand_ins import as_openalex

ALBA, UGO, STRANGER = author(1), author(2, "Ugo", "Neri"), author(3, "Zeno", "Baldi")
ORCID = "0000-0002-1825-0097"


def namespaces(packed):
    return {REFERENCE_NAMESPACES[code] for code in packed.references & NAMESPACE_BITS}


def asked(server, path):
    return [request for request in server.requests if request.path.startswith(path)]


def test_a_harvest_fetches_seeds_and_candidates_with_references_by_doi(services, harvest):
    shared = paper(10, ALBA, UGO, references=("90", "91"), subjects=("3100",))
    services.load([shared, paper(11, author(4, "U.", "Neri")), paper(12, author(5, "Uberto", "Neri"), STRANGER)])
    alba, ugo, nobody = academic("Alba", "FONTANESI", "1"), academic("Ugo", "NERI"), academic("Ida", "SENZA")
    result = harvest()
    assert (result["names"], result["profiles"], result["papers"], result["not_fetched"]) == (3, 3, 2, 0)
    assert stored()["10"].paper == pack(shared).paper
    assert list(stored()["10"].references) == list(pack(as_openalex(shared)).references)
    assert (linked(alba), nominated(ugo), nominated(nobody)) == ({"1"}, {"2", "4"}, set())
    assert Search.objects.count() == 3 and not StoredAnswer.objects.exists()


def test_openalex_is_harvested_beside_scopus_and_their_ids_never_mix(services, harvest):
    original = paper(10, UGO, references=("90",))
    services.load([original])
    ugo = academic("Ugo", "NERI")
    harvest("--source", "scopus")
    harvest("--source", "openalex")
    assert (set(stored()), set(stored("openalex")), nominated(ugo)) == ({"10"}, {"W10"}, {"2", "A2"})
    assert list(stored("openalex")["W10"].references) == list(pack(as_openalex(original)).references)


def test_a_second_harvest_asks_only_for_what_is_new(services, harvest):
    services.load([paper(10, ALBA, UGO), paper(11, UGO)])
    academic("Alba", "FONTANESI")
    harvest()
    assert harvest()["profiles"] == 0
    academic("Ugo", "NERI")
    assert harvest()["papers_added"] == 1
    assert sum("EID(2-s2.0-10)" in request.params.get("query", "") for request in services.scopus.requests) == 1


@pytest.mark.parametrize(("credits", "searches", "found"), [(100, 1, {"A0", "A97"}), (1000, 11, {"A0", "A97", "A98"})])
def test_a_university_is_listed_in_openalex_and_its_names_searched_for_too_if_a_days_credits_allow(
    services, harvest, settings, credits, searches, found
):
    settings.LEAD_API_LIMITS["openalex"]["quota"] = credits
    surnames = [f"Ner{a}{b}" for a in "abcde" for b in "abcdef"]
    others = [author(97, "Ugo", "Ner Aa"), author(98, "Ugo", "Neraa", LYON), author(99, affiliations=LYON)]
    services.load([paper(n, author(n, "Ugo", name)) for n, name in enumerate(surnames)] + [paper(99, *others)])
    first, *_ = (academic("Ugo", surname) for surname in surnames)
    academic("Alba", "FONTANESI")
    assert (harvest("--source", "openalex")["papers"], nominated(first)) == (31, found)
    assert sum("search" in request.params for request in asked(services.openalex, "authors")) == searches


def test_of_many_namesakes_abroad_none_is_fetched_but_a_lone_one_is(services, harvest):
    services.load(
        [paper(n, author(n, "Ugo", "Neri", LYON)) for n in range(10, 17)]
        + [paper(2, UGO), paper(1, author(1, affiliations=LYON))]
    )
    alba, ugo = academic("Alba", "FONTANESI"), academic("Ugo", "NERI")
    harvest()
    assert (nominated(alba), nominated(ugo)) == ({"1"}, {"2"})


@pytest.mark.parametrize(("source", "prefix"), [("scopus", ""), ("openalex", "A")])
def test_an_academic_past_the_hundredth_author_gets_the_paper(services, harvest, source, prefix):
    services.load([paper(10, *(author(n, "Zeno", "Baldi") for n in range(100, 400)), UGO)])
    academic("Ugo", "NERI")
    harvest("--source", source)
    ((found, _),) = stored(source).values()
    assert (found.author_count, len(found.authors), found.authors[-1].id) == (301, 101, f"{prefix}2")


def test_older_papers_are_fetched_for_a_profile_with_no_recent_one_or_when_asked_for(services, harvest):
    services.load([paper(10, ALBA, year=2001), paper(11, ALBA), paper(12, UGO, year=2001)])
    academic("Alba", "FONTANESI"), academic("Ugo", "NERI")
    harvest()
    assert set(stored()) == {"11", "12"}
    harvest("--since", 2000)
    assert set(stored()) == {"10", "11", "12"}


def test_pairs_fetches_exactly_those_profiles_and_the_seeds(services, harvest, tmp_path):
    services.load([paper(10, ALBA), paper(11, author(90000000002, "Ugo", "Neri")), paper(12, UGO)])
    academic("Alba", "FONTANESI", "1"), academic("Ugo", "NERI")
    rows = ["first_name,last_name,RF,AD,university,auid,correct", "UGO,NERI,02/A1,FIS/01,BOLOGNA,90000000002,1"]
    (tmp_path / "pairs.csv").write_text("\n".join([*rows, "UGO,NERI,02/A1,FIS/01,BOLOGNA,5.72E+10,0"]))
    result = harvest("--pairs", tmp_path / "pairs.csv")
    assert set(stored()) == {"10", "11"} and [row["row"] for row in result["rejected"]] == [3]
    assert not Search.objects.exists()
    with pytest.raises(CommandError, match="no OpenAlex profile"):
        harvest("--pairs", tmp_path / "pairs.csv", "--source", "openalex")


@pytest.mark.parametrize(("source", "prefix"), [("scopus", ""), ("openalex", "A")])
def test_an_orcid_id_gives_a_seed_only_if_the_name_fits(services, harvest, source, prefix):
    other = "0000-0001-5109-3700"
    services.load([paper(10, author(1, orcid=ORCID), author(3, "Zeno", "Baldi", orcid=other))])
    services.orcid.scopus_ids = {ORCID: ["7"], other: ["3"]}
    services.scopus.forwards = {"7": ["1"]}
    alba, ugo = academic("Alba", "FONTANESI", orcid=ORCID), academic("Ugo", "NERI", orcid=other)
    assert harvest("--source", source)["seeds_from_orcid"] == 1
    assert f"{prefix}1" in linked(alba)
    assert (linked(ugo), nominated(ugo)) == (set(), {f"{prefix}3"})


def test_complete_references_come_from_scopus_once_for_each_paper(services, harvest):
    papers = [paper(10, ALBA, UGO, references=("90",)), paper(11, UGO)]
    services.load(papers)
    academic("Alba", "FONTANESI"), academic("Ugo", "NERI")
    harvest("--references", "complete")
    assert list(stored()["10"].references) == list(pack(papers[0]).references)
    assert services.openalex.requests == []
    services.scopus.requests.clear()
    harvest("--references", "complete")
    assert len(asked(services.scopus, "abstract")) == 1  # the check of the key


def test_undecided_references_are_fetched_for_open_candidates_and_their_fields_seeds(services, harvest):
    services.load(
        [
            paper(10 + n, one, references=("90",))
            for n, one in enumerate([ALBA, UGO, STRANGER, author(4, "Ida", "Senza")])
        ]
    )
    academic("Alba", "FONTANESI", "1"), academic("Zeno", "BALDI", "3", field="01/A1")
    ugo, ida = academic("Ugo", "NERI"), academic("Ida", "SENZA", field="01/A1")
    with pytest.raises(CommandError, match="link first"):
        harvest("--references", "undecided")
    harvest()
    published_run((ugo, "2", "review"), (ida, "4", "match"))
    harvest("--references", "undecided")
    assert {id for id, packed in stored().items() if namespaces(packed) == {"openalex", "scopus"}} == {"10", "11"}


def test_a_dry_run_needs_no_key_and_neither_asks_nor_stores(services, harvest, monkeypatch):
    monkeypatch.delenv("LEAD_SCOPUS_KEY")
    Academic.objects.bulk_create(Academic(given="Ugo", surname=f"NERI{n}") for n in range(300))
    plan = harvest("--dry-run")
    assert plan["names"] == 300 and plan["days"] < 1 and plan["complete_references"]["days"] >= 7
    assert plan["requests"] * 10 < plan["one_by_one"]["requests"]
    assert harvest("--dry-run", "--source", "openalex")["requests"] > 0
    assert not (services.scopus.requests or Job.objects.exists() or Profile.objects.exists())
    call_command("harvest", "--dry-run", stdout=(output := StringIO()))
    assert "With complete Scopus references" in output.getvalue()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "import a registry first"),
        (("--since", 16), "first year"),
        (("--pairs", "missing.tsv"), "missing.tsv"),
    ],
)
def test_a_harvest_that_makes_no_sense_is_refused(harvest, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        harvest(*arguments)
