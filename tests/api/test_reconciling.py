import json
import logging

import pytest
from django.conf import settings
from django.test import Client
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from annotation.models import Token
from lead_site.logs import Formatter
from tests.api.conftest import Api, refusal
from tests.invented import academic, author, paper, published_run, store


@pytest.fixture
def address(admin):
    academic("Ada", "INVENTATA", ids=["101"], discipline="ING-INF/01")
    academic("Ugo", "FITTIZIO", ids=["201"])
    academic("Ugo", "FITTIZIO", field="05/E1", university="bari", ids=["202"])
    academic("Niccolò Maria", "DAL PALU'", ids=["301"])
    academic("Eva", "DOPPIA", ids=["401", "402"])
    academic("Leo", "OMONIMO", ids=["501"])
    academic("Leo", "OMONIMO", university="bari")
    academic("Rosa", "FINTO", ids=["601"])
    academic("Finto", "ROSA", ids=["602"])
    published_run((academic("Ivo", "DUBBIO", ids=["701"]), "702", "review"))
    return f"/reconcile/{Api(admin, 'reconcile').secret}/scopus"


def post(address, **fields):
    return Client(enforce_csrf_checks=True).post(address, {name: json.dumps(value) for name, value in fields.items()})


def resolved(address, name, **properties):
    """The author ids, best first; a match is marked."""
    query = {"query": name, "type": "author", "properties": [{"pid": pid, "v": v} for pid, v in properties.items()]}
    found = post(address, queries={"q0": query}).json()["q0"]["result"]
    return " ".join(each["id"] + "!" * each["match"] for each in found)


def test_a_name_as_people_write_it_matches_its_one_profile(address):
    for name in ("Ada Inventata", "INVENTATA Ada", "inventata, ada", " Prof.ssa Ada\xa0Inventata ", "101"):
        assert resolved(address, name) == "101!", name
    assert resolved(address, "Niccolo Maria Dal Palù") == "301!"
    assert resolved(address, "Niccolò Dal Palù", university="Bologna") == "301!"
    assert resolved(address, "Nessuno Davvero") == resolved(address, "") == ""


def test_a_name_in_any_doubt_is_never_a_match(address):
    for name, offered in {
        "Ugo Fittizio": "201 202",
        "Leo Omonimo": "501",  # His namesake has no profile.
        "Eva Doppia": "401 402",
        "Rosa Finto": "601 602",
        "A. Inventata": "101",
        "Niccolò Dal Palù": "301",
        "Ivo Dubbio": "701",  # Curators have yet to decide on a second profile.
    }.items():
        assert resolved(address, name) == offered, name


def test_university_and_field_tell_namesakes_apart_and_can_rule_a_match_out(address):
    for university in ("BARI", "University of Bari", {"id": "Q1", "name": "Università di Bari"}, ["Bari", "Pisa"]):
        assert resolved(address, "Ugo Fittizio", university=university) == "202! 201"
    for field in ("09/E3", "ING-INF/01", "09/E", "09", 9):
        assert resolved(address, "Ugo Fittizio", field=field) == "201! 202"
    assert resolved(address, "Ugo Fittizio", university="Bologna\nBari") == "201 202"
    assert "!" not in resolved(address, "Ugo Fittizio", university="Bari", field="09/E3")
    assert resolved(address, "Ada Inventata", university="Pisa") == "101"
    assert resolved(address, "Ada Inventata", university="", field="NaN") == "101!"
    assert resolved(address, "Leo Omonimo", university="Bari") == "501"
    limited = post(address, queries={"q": {"query": "Ugo Fittizio", "limit": 1}}).json()["q"]["result"]
    assert [each["match"] for each in limited] == [False]


def test_a_namesake_who_arrives_later_ends_the_match(address):
    assert resolved(address, "Ada Inventata") == "101!"
    academic("Ada Maria", "INVENTATA")
    assert resolved(address, "Ada Inventata") == "101"


def test_the_manifest_leads_to_preview_suggest_and_extension(address, client):
    store([paper(author("101"), title="<b>Invented</b> circuits")])
    manifest = client.get(address).json()
    assert manifest == client.get(address + "/").json() and manifest["versions"] == ["0.2"]
    assert address not in manifest["view"]["url"]

    def ask(service, **query):
        return client.get(service["service_url"] + service["service_path"], query).json()

    suggest = manifest["suggest"]
    assert [each["id"] for each in ask(suggest["entity"], prefix="ugo fitt")["result"]] == ["201", "202"]
    assert [each["id"] for each in ask(suggest["entity"], prefix="ugo fitt", cursor=1)["result"]] == ["202"]
    assert ask(suggest["property"], prefix="Uni")["result"] == [{"id": "university", "name": "University"}]
    assert ask(suggest["type"], prefix="a")["result"] == manifest["defaultTypes"]

    preview = client.get(manifest["preview"]["url"].replace("{{id}}", "101"))
    assert "Ada INVENTATA" in preview.text and "&lt;b&gt;Invented" in preview.text
    assert "X-Frame-Options" not in preview and "frame-ancestors" not in preview["Content-Security-Policy"]

    properties = ask(manifest["extend"]["propose_properties"])["properties"]
    rows = post(address, extend={"ids": ["101", "999"], "properties": properties}).json()["rows"]
    assert rows["101"]["field"] == [{"str": "09/E3"}] and rows["999"]["field"] == []
    by_get = client.get(address, {"queries": json.dumps({"q": {"query": "Ada Inventata"}})})
    assert by_get.json()["q"]["result"][0]["match"]


def test_only_a_present_admins_live_openrefine_token_opens_it(address, admin, client):
    def statuses(root):
        return {
            client.get(root + path).status_code for path in ("", "/preview?id=101", "/suggest/entity", "/properties")
        }

    assert statuses(address) == {200}
    assert statuses(f"/reconcile/{Api(admin).secret}/scopus") == {401}
    admin.role = "curator"
    admin.save()
    assert statuses(address) == {401}
    admin.role = "admin"
    admin.save()
    Token.objects.revoke()
    client.force_login(admin)
    assert statuses(address) == {401}


def test_the_token_reaches_no_log_and_no_referer_whatever_goes_wrong(address, client, caplog, monkeypatch):
    caplog.handler.setFormatter(Formatter(settings.LOGGING["formatters"]["plain"]["format"]))
    root = address.removesuffix("/scopus")
    paths = (address, address + "/preview?id=0", address + "/other", address + "?queries=x", root, root + ".")
    for response in map(client.get, paths):
        assert (response["Referrer-Policy"], response["Access-Control-Allow-Origin"]) == ("no-referrer", "*")
    monkeypatch.setattr("annotation.api.reconciling.protocol.manifest", lambda _, address: int(address))
    broken = Client(raise_request_exception=False).get(address)
    assert (broken.status_code, broken["Referrer-Policy"]) == (500, "no-referrer")
    assert logging.ERROR in {record.levelno for record in caplog.records}
    assert "/reconcile/" in caplog.text and root[-20:] not in caplog.text


def test_bad_and_oversized_batches_are_refused_with_the_cause(address):
    assert refusal(post(address, queries={str(number): {} for number in range(501)})) == (413, "too_large")
    assert "town" in post(address, queries={"q": {"properties": [{"pid": "town", "v": "Bari"}]}}).json()["detail"]
    assert "limit" in post(address, queries={"q": {"limit": "many"}}).json()["detail"]


WORDS = st.text(max_size=12) | st.sampled_from(["Ugo Fittizio", "\0", "\ud800", "09", "٩", "1E+99", "university"])
SCALARS = WORDS | st.none() | st.integers() | st.floats()
VALUES = SCALARS | st.lists(SCALARS, max_size=3)
PROPERTY = st.fixed_dictionaries({"pid": st.sampled_from(["university", "field"]), "v": VALUES})


@hypothesis_settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(VALUES, st.lists(PROPERTY, max_size=2))
def test_no_query_is_a_server_error(address, name, properties):
    assert post(address, queries={"q": {"query": name, "properties": properties}}).status_code in (200, 400)
    assert post(address, extend={"ids": [name], "properties": [{"id": "field"}]}).status_code in (200, 400)


def test_the_reconciler_client_resolves_a_column(address, live_server, monkeypatch):
    import pandas
    from reconciler import reconcile, webutils

    monkeypatch.setenv("NO_PROXY", "localhost")
    table = pandas.DataFrame({"name": ["Ada Inventata", "FITTIZIO Ugo", "Eva Doppia"], "at": [None, "Bari", "Bologna"]})
    found = reconcile(
        table["name"],
        type_id="author",
        property_mapping={"university": table["at"]},
        reconciliation_endpoint=live_server.url + address,
    )
    webutils.http.close()
    assert found[["id", "match"]].values.tolist() == [["101", True], ["202", True], ["401", False]]
