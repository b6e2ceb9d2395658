import json
import time
import traceback

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from matching.errors import Refused
from matching.sources import scopus as module
from matching.sources.scopus import Scopus, name_batches, reset_time
from matching.sources.service import ATTEMPTS, BadRequest, Fate, NotEntitled, QuotaSpent, ServerTrouble, Unavailable
from matching.sources.spellings import Name
from tests.shared import shared
from tests.sources.papers import LYON, author, paper
from tests.sources.stand_ins import Reply, StandIn, scopus_error


def recorded(name):
    return json.loads(shared(f"data/services/scopus/{name}.json").read_bytes())


def always(server, reply):
    server.fault = lambda request: reply


@pytest.mark.parametrize(
    ("ours", "printed"),
    [
        (("Niccolo'", "DAL PALU'"), ("Niccolò", "Dal Palù")),
        (("Anna Maria", "DE LUCA"), ("A.", "Deluca")),
        (("Anna Maria", "DELUCA"), ("Maria", "De Luca")),
        (("Ugo", "D'ANGELO"), ("Ugo", "D'Angelo")),
        (("Ugo", "BERNI CANALE"), ("Ugo", "Canale")),
        (("Ugo", "NERI"), ("Neri", "Ugo")),
    ],
)
def test_a_name_is_found_as_papers_print_it(elsevier, scopus, ours, printed):
    elsevier.load([paper(1, author(7, *printed), author(8, "Zeno", "Neri"))])
    assert [(found.id, found.names) for found in scopus.find([Name(*ours)])] == [("7", (printed,))]


@settings(derandomize=True, max_examples=40, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(*[st.text('ab "*?{}()+òOR\\', max_size=30)] * 2), max_size=30))
def test_no_name_can_break_a_query_or_make_it_too_long(elsevier, scopus, names):
    for batch in name_batches(Name(*name) for name in names):
        assert list(scopus.find(batch)) == []
    assert {request.status for request in elsevier.requests} <= {200}


def test_namesakes_beyond_one_page_are_all_found(elsevier, scopus):
    elsevier.load([paper(n, author(n, "Ugo", "Neri")) for n in range(450)])
    assert len({found.id for found in scopus.find([Name("Ugo", "NERI")])}) == 450
    assert len(elsevier.requests) == 3


def test_a_very_common_name_is_searched_for_alone_and_in_italy(elsevier, scopus, monkeypatch):
    monkeypatch.setattr(module, "COMMON_NAME", 5)
    from_lyon = [paper(n, author(n, "Wei", "Wu", LYON)) for n in range(9)]
    elsevier.load([*from_lyon, paper(20, author(20, "Wei", "Wu"), author(21, "Ugo", "Neri", LYON))])
    found = scopus.find([Name("Wei", "WU"), Name("Ugo", "NERI")])
    assert [(one.id, one.abroad) for one in found] == [("20", False), ("21", True)]


def test_papers_are_listed_past_the_offset_limit_with_a_cursor_or_else_by_year(elsevier, scopus, monkeypatch, ledger):
    elsevier.load([paper(n, author(7), year=2014 + n % 8) for n in range(1200)])
    monkeypatch.setattr(module, "MAX_OFFSET", 400)
    elsevier.max_offset = 400
    with_cursor = scopus.paper_ids(["7"], 2016)
    assert len(with_cursor) == 900 and len(elsevier.requests) == 5
    elsevier.cursors = False
    ledger.answers.clear()
    assert sorted(scopus.paper_ids(["7"], 2016)) == sorted(with_cursor)


def test_a_query_that_is_too_long_is_halved(elsevier, scopus):
    elsevier.load([paper(n, author(n, "Ugo", f"Neri{'a' * n}")) for n in range(30)])
    elsevier.max_query = 200
    assert len(scopus.paper_ids([str(n) for n in range(30)], None)) == 30
    assert len(list(scopus.find([Name("Ugo", f"Neri{'a' * n}") for n in range(8)]))) == 8


def test_a_search_lists_100_authors_and_the_full_abstract_all_with_the_references(elsevier, scopus):
    original = paper(1, *map(author, range(130)), references=("0042", "43"), keywords=("salt",), subjects=("3100",))
    elsevier.load([original])
    (listed,) = scopus.papers(["1", "2"])
    assert (len(listed.authors), listed.author_count, listed.references) == (100, 130, ())
    assert scopus.whole_paper("1") == original


def test_an_answer_is_asked_for_once(elsevier, scopus):
    assert scopus.paper_ids(["7"], 2016) == scopus.paper_ids(["7"], 2016) == []
    assert len(elsevier.requests) == 1


class TestMergedProfiles:
    @pytest.fixture(autouse=True)
    def profiles(self, elsevier):
        elsevier.load([paper(1, author(8)), paper(2, author(9))])

    def test_one_successor_is_followed_through_redirects(self, elsevier, scopus):
        elsevier.forwards = {"6": ["7"], "7": ["8"]}
        assert scopus.fate("6") == Fate(successors=("8",))

    def test_a_redirect_gives_only_an_id_so_the_key_goes_to_no_other_address(self, elsevier, scopus):
        with StandIn() as other:
            moved = Reply(301, "", {"Location": f"{other.url}author/author_id/8"})
            elsevier.fault = lambda request: moved if request.path.endswith("/7") else None
            assert scopus.fate("7").successors == ("8",)
        assert other.requests == []

    def test_several_successors_are_all_given(self, elsevier, scopus):
        elsevier.forwards = {"7": ["8", "9"]}
        assert scopus.fate("7") == Fate(successors=("8", "9"))

    def test_a_list_of_one_successor_may_be_an_object(self, elsevier, scopus):
        always(elsevier, Reply(300, {"author-retrieval-response": {"alias": {"prism:url": {"$": "author_id:8"}}}}))
        assert scopus.fate("7") == Fate(successors=("8",))

    def test_a_survivor_names_the_ids_that_it_absorbed(self, elsevier, scopus):
        elsevier.forwards = {"7": ["8"]}
        assert scopus.fate("8") == Fate(True, absorbed=("7",))

    def test_a_survivor_may_give_historical_identifiers_in_the_wrapper_of_a_batch(self, elsevier, scopus):
        core = {"dc:identifier": "AUTHOR_ID:8", "historical-identifier": [{"$": "AUTHOR_ID:7"}]}
        always(
            elsevier,
            Reply(200, {"author-retrieval-response-list": {"author-retrieval-response": [{"coredata": core}]}}),
        )
        assert scopus.fate("8") == Fate(True, absorbed=("7",))

    def test_a_redirect_loop_is_flagged(self, elsevier, scopus):
        elsevier.forwards = {"6": ["7"], "7": ["6"]}
        with pytest.raises(BadRequest, match="circle"):
            scopus.fate("6")
        assert len(elsevier.requests) == 2

    @pytest.mark.parametrize(("name", "absorbs"), [("absorbed_ids", True), ("plain", False)])
    def test_recorded_profiles_are_understood(self, elsevier, scopus, name, absorbs):
        record = recorded(f"author_retrieval_{name}.inner")
        always(elsevier, Reply(200, {"author-retrieval-response": [record]}))
        fate = scopus.fate(record["coredata"]["dc:identifier"].removeprefix("AUTHOR_ID:"))
        assert (fate.exists, bool(fate.absorbed)) == (True, absorbs)


class TestErrors:
    @pytest.mark.parametrize(
        ("reply", "raised"),
        [
            (scopus_error(400, "INVALID_INPUT"), BadRequest),
            (Reply(400, "<service-error/>"), BadRequest),
            (Reply(401, {"error-response": {"error-code": "APIKEY_INVALID"}}), Refused),
            (scopus_error(401, "AUTHENTICATION_ERROR"), Refused),
            (scopus_error(401, "AUTHORIZATION_ERROR"), NotEntitled),
            (Reply(401, "<service-error/>", {"X-ELS-Status": "AUTHORIZATION_ERROR"}), NotEntitled),
            (Reply(403, ""), NotEntitled),
            (scopus_error(429, "QUOTA_EXCEEDED - Quota Exceeded"), QuotaSpent),
        ],
    )
    def test_what_asking_again_cannot_change_is_asked_once_and_not_kept(self, elsevier, scopus, ledger, reply, raised):
        always(elsevier, reply)
        with pytest.raises(raised):
            scopus.whole_paper("1")
        assert (len(elsevier.requests), ledger.answers) == (1, {})

    @pytest.mark.parametrize(
        ("name", "status", "raised"),
        [
            ("error_400_bad_view", 400, BadRequest),
            ("error_401_invalid_key.http", 401, Refused),
            ("error_401_no_key.http", 401, Refused),
            ("error_401_not_entitled", 401, NotEntitled),
        ],
    )
    def test_recorded_errors_are_told_apart(self, elsevier, scopus, name, status, raised):
        always(elsevier, Reply(status, recorded(name).get("body", recorded(name))))
        with pytest.raises(raised):
            scopus.whole_paper("1")

    def test_an_unknown_id_is_an_answer(self, scopus, ledger):
        assert (scopus.whole_paper("1"), scopus.fate("7")) == (None, Fate(exists=False))
        assert len(ledger.answers) == 2

    def test_the_recorded_unknown_id_is_an_answer_too(self, elsevier, scopus):
        always(elsevier, Reply(404, recorded("error_404")))
        assert scopus.fate("7") == Fate(exists=False)

    def test_a_search_that_is_not_found_is_not_an_empty_result(self, elsevier, scopus):
        always(elsevier, scopus_error(404, "RESOURCE_NOT_FOUND"))
        with pytest.raises(BadRequest):
            list(scopus.find([Name("Ugo", "NERI")]))

    def test_a_spent_quota_parks_only_that_api_until_its_reset(self, elsevier, scopus, ledger):
        elsevier.quotas["abstract"] = 0
        with pytest.raises(QuotaSpent, match="Abstract Retrieval") as spent:
            scopus.whole_paper("1")
        assert spent.value.until == int(elsevier.resets)
        assert ledger.quotas == {"Scopus Abstract Retrieval": (0, spent.value.until)}

    @pytest.mark.parametrize(
        "header", ["1594210657", "1594210657000", "2020-07-08 12:17:37", "Wed, 08 Jul 2020 12:17:37 GMT"]
    )
    def test_the_reset_may_be_seconds_milliseconds_or_a_date(self, header):
        assert reset_time(header) == 1594210657

    @pytest.mark.parametrize("reply", [scopus_error(429, "TOO_MANY_REQUESTS"), Reply(503, ""), Reply(200, "<html>")])
    def test_a_throttle_or_a_passing_fault_is_tried_again(self, elsevier, scopus, reply):
        elsevier.load([paper(1, author(7))])
        elsevier.fault = lambda request: reply if len(elsevier.requests) < 3 else None
        assert scopus.whole_paper("1").id == "1"

    def test_retries_are_bounded(self, elsevier, scopus):
        always(elsevier, Reply(503, ""))
        with pytest.raises(ServerTrouble, match="wrong key can also cause"):
            scopus.capabilities()
        assert len(elsevier.requests) == ATTEMPTS

    def test_a_dropped_connection_is_waited_out(self, elsevier, scopus):
        def drop(request):
            raise ConnectionResetError

        elsevier.fault = drop
        with pytest.raises(Unavailable, match="cannot be reached") as outage:
            scopus.whole_paper("1")
        assert outage.value.until > time.time()


def test_a_key_without_a_subscription_can_only_list_until_a_token_comes_with_it(elsevier, scopus, ledger):
    elsevier.entitled = False
    assert [one.name for one in scopus.capabilities() if one.allowed] == ["list"]
    with Scopus(elsevier.url, ledger, elsevier.key, "a-token-of-ours") as with_token:
        assert all(one.allowed for one in with_token.capabilities())


def test_a_key_that_scopus_repeats_reaches_no_error_or_stored_answer(elsevier, scopus, ledger):
    always(elsevier, Reply(200, {"link": f"?apiKey={elsevier.key}"}))
    scopus.get(module.APIS["search"], "search/scopus")
    always(elsevier, Reply(400, {"error-response": {"error-message": f"Bad input for {elsevier.key}"}}))
    with pytest.raises(BadRequest, match="Bad input") as bad:
        scopus.whole_paper("1")
    with pytest.raises(Refused) as malformed:
        Scopus(elsevier.url, ledger, f"{elsevier.key}\n")
    told = [*traceback.format_exception(bad.value), *traceback.format_exception(malformed.value)]
    assert elsevier.key not in repr([told, ledger.answers, [request.url for request in elsevier.requests]])


def test_the_recorded_author_search_gives_two_namesakes(elsevier, scopus):
    always(elsevier, Reply(200, recorded("author_search_two_namesakes")))
    first, second = scopus.find([Name("Ugo", "NERI")])
    assert first.id != second.id and first.names[0] == second.names[0] and first.abroad


def test_the_recorded_quota_headers_are_noted(elsevier, scopus, ledger):
    recording = recorded("search_standard.http")
    always(elsevier, Reply(200, recording["body"], recording["headers"]))
    scopus.ask(module.APIS["search"], "search/scopus")
    assert ledger.quotas == {"Scopus Search": (19880, 1594210657)}
