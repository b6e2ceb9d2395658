from lxml import html

from annotation.evaluation.job import evaluations
from matching.jobs.work import perform
from tests.gold.helpers import imported
from tests.processes import lead


def test_an_admin_starts_an_evaluation_and_a_viewer_reads_it(client, admin, viewer, gold, server):
    lead("import_gold", gold, "--name", "<b>mine</b>")
    client.force_login(admin)
    [release] = html.fromstring(client.get("/evaluations/new/").text).xpath("//select[@name='release']/option/@value")
    form = {"release": release, "methods": ["coupling", "llm", "auto"]}
    address = client.post("/evaluations/new/", form).url
    assert "<progress" in client.get(address).text
    perform(evaluations().get().pk, in_command=True)
    assert client.get(address, headers={"HX-Request": "true"})["HX-Refresh"] == "true"

    client.force_login(viewer)
    assert client.post("/evaluations/new/", form).status_code == 403
    assert "50.0" in client.get("/evaluations/").text
    page = html.fromstring(client.get(address).text)
    assert page.findtext(".//h1") == "Evaluation on <b>mine</b>"
    assert page.xpath("(//table)[1]/tbody/tr[1]/td/text()")[:5] == ["coupling", "100.0", "33.3", "50.0", "60.0"]
    plots = page.xpath("//figure/svg")
    assert len(plots) == 3
    assert "coupling: 33.3%, 100%" in plots[0].xpath(".//circle/title/text()")
    assert all(12 <= int(y) <= 262 for plot in plots for y in plot.xpath(".//circle/@cy"))


def test_an_evaluation_that_fails_or_is_cancelled_says_so(client, admin, tmp_path):
    imported(tmp_path)
    client.force_login(admin)
    [release] = html.fromstring(client.get("/evaluations/new/").text).xpath("//select[@name='release']/option/@value")
    form = {"release": release, "methods": ["coupling"], "source": "openalex"}
    address = client.post("/evaluations/new/", form).url
    perform(evaluations().get().pk)
    assert "has no OpenAlex pair" in client.get(address).text
    address = client.post("/evaluations/new/", form).url
    assert "Cancelled" in client.post(f"{address}cancel/", follow=True).text
