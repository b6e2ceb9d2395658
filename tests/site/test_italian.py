"""The Italian catalogue, and the screens in it. After a change of wording, run `make translations`."""

import ast
import gettext
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from django.utils import translation
from lxml import html

from annotation.gold.exports import FORMATS, release_bytes
from annotation.models import Release
from annotation.stored_messages import MESSAGES, translated
from lead_site.models import Role
from tests.office.conftest import HEADER, office, upload  # noqa: F401
from tests.site.test_roles import PAGES, things  # noqa: F401
from tests.workspace.browsing import Desk
from tests.workspace.cast import crowded_case

ROOT = Path(__file__).parents[2]
CATALOGUE = Path("lead_site/locale/it/LC_MESSAGES/django.po")
PACKAGES = ("lead_site", "matching", "annotation")
PLACEHOLDER = r"%(?:\(\w+\))?[sd]"


def entries(path):
    """Each message's fields, by its context and English text."""
    found = {}
    for block in path.read_text("utf-8").strip().split("\n\n")[1:]:
        assert not re.search(r"^#,.*fuzzy", block, re.MULTILINE), block
        fields = re.findall(r'^(msg\S+) ((?:".*"\n?)+)', block, re.MULTILINE)
        entry = {name: ast.literal_eval(f"({text})") for name, text in fields}
        found[entry.get("msgctxt"), entry["msgid"]] = entry
    return found


def forms(entry):
    """Pairs of English and Italian: one, or a singular and a plural."""
    if "msgid_plural" in entry:
        return [(entry["msgid"], entry["msgstr[0]"]), (entry["msgid_plural"], entry["msgstr[1]"])]
    return [(entry["msgid"], entry["msgstr"])]


@pytest.mark.skipif(not shutil.which("xgettext"), reason="needs GNU gettext to find the messages")
def test_the_catalogue_holds_the_messages_of_the_code(tmp_path):
    for folder in (*PACKAGES, "templates"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("locale", "__pycache__"))
    (tmp_path / "locale").mkdir()
    extract = "import django.core.management as m; m.execute_from_command_line(['', 'makemessages', '-l', 'it'])"
    unset = "import os; os.environ.pop('DJANGO_SETTINGS_MODULE', None); "
    subprocess.run([sys.executable, "-c", unset + extract], cwd=tmp_path, check=True)
    in_code = entries(tmp_path / CATALOGUE.relative_to("lead_site"))
    assert entries(ROOT / CATALOGUE).keys() == in_code.keys(), "Run `make translations`, and translate what is new."


def test_every_message_is_translated_with_its_placeholders_and_markup():
    def fixed(text):
        return sorted(re.findall(rf"{PLACEHOLDER}|%%|<.*?>", text))

    pairs = [pair for entry in entries(ROOT / CATALOGUE).values() for pair in forms(entry)]
    assert [english for english, italian in pairs if not italian or fixed(english) != fixed(italian)] == []


def test_the_compiled_catalogue_is_up_to_date():
    with (ROOT / CATALOGUE).with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    for (context, english), entry in entries(ROOT / CATALOGUE).items():
        key = f"{context}\x04{english}" if context else english
        for number, (_, italian) in enumerate(forms(entry), 1):
            assert (compiled.ngettext(key, "", number) if "msgid_plural" in entry else compiled.gettext(key)) == italian


@pytest.fixture(scope="module")
def strings():
    """The syntax of every string and f-string in the source."""
    paths = [path for package in PACKAGES for path in (ROOT / package).rglob("*.py") if path.stem != "stored_messages"]
    nodes = (node for path in paths for node in ast.walk(ast.parse(path.read_bytes())))
    return [node for node in nodes if isinstance(node, ast.JoinedStr | ast.Constant)]


def wording(node):
    """With {} where a value goes."""
    if isinstance(node, ast.JoinedStr):
        return "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in node.values)
    return re.sub(PLACEHOLDER, "{}", str(node.value))


def test_no_message_is_inside_an_f_string_where_extraction_would_miss_it(strings):
    texts = (ast.unparse(node) for node in strings if isinstance(node, ast.JoinedStr))
    assert [text for text in texts if re.search(r"(\b_|gettext)\(['\"]", text)] == []


def test_the_stored_messages_are_still_worded_as_the_code_words_them(strings):
    written = "\n".join(map(wording, strings))
    assert {message for message in MESSAGES if re.sub(PLACEHOLDER, "{}", message) not in written} == {
        # These are put together from pieces.
        *(f"the row has no {part}" for part in ("name", "given name", "surname")),
        '%(file)s, row %(row)s: its references are probably cut short; export without "Truncate" to get all',
    }


@pytest.mark.parametrize(
    ("stored", "italian"),
    [
        ("Reading the registry", "Lettura dell’anagrafica"),
        ("Reading 100%s.csv", "Lettura di 100%s.csv"),
        ("a: b.csv: the file is empty", "a: b.csv: il file è vuoto"),
        (
            "a.json: it is larger than the limit of 20,000 MB; split it",
            "a.json: supera il limite di 20.000 MB; dividilo",
        ),
        (
            "a.csv: no paper can be read from it (row 2: the row has no EID)",
            "a.csv: non contiene pubblicazioni leggibili (riga 2: nella riga manca l’EID)",
        ),
        (
            "With this access LEAD can list papers, search for names. It cannot read references.",
            "Con questo accesso LEAD può elencare le pubblicazioni, cercare nomi. Non può leggere i riferimenti.",
        ),
        ("Unforeseen: 5% of it. Sorry.", "Unforeseen: 5% of it. Sorry."),
        ("", ""),
    ],
)
def test_a_stored_message_is_read_in_the_readers_language(stored, italian):
    with translation.override("it"):
        assert translated(stored) == italian
    with translation.override("en"):
        assert translated(stored) == stored


def test_an_upload_is_refused_in_italian(office):  # noqa: F811
    rows = "Ordinario;INVENTATA Ada;Bologna;09/E3;<b>\nAssociato;;Parma;06/D1;2023\n"
    preview, refused = upload(office, ("staff.csv", HEADER + rows)), upload(office, ("empty.csv", ""))
    assert "the row has no name" in office.get(preview).text
    office.post("/language/", {"language": "it"})
    assert "nella riga mancano cognome e nome" in office.get(preview).text
    assert "«&lt;b&gt;» non è un anno" in office.get(preview).text
    assert "empty.csv: il file è vuoto" in office.get(refused).text


def test_every_screen_is_in_italian_and_its_attributes_keep_plain_numbers(office, things):  # noqa: F811
    pairs = [pair for entry in entries(ROOT / CATALOGUE).values() for pair in forms(entry)]
    english = {english for english, _ in pairs if " " in english} - {italian for _, italian in pairs}
    addresses = [address for role in Role for address in PAGES[role] if "{token}" not in address]
    office.post("/language/", {"language": "it"})
    screens = 0
    for address in addresses:
        response = office.get(address.format(**things), follow=True)
        if response.status_code == 200 and not response.streaming:
            screens += 1
            page = html.fromstring(response.text)
            assert response["Content-Language"] == "it"
            assert not english & {" ".join(text.split()) for text in page.itertext()}, address
            assert not [value for value in page.xpath("//@*") if re.fullmatch(r"-?\d+,\d+", value)], address
    assert screens > 30


def test_exports_are_the_same_in_both_languages(things):  # noqa: F811
    def exports(language):
        with translation.override(language):
            # A workbook holds the time at which it was written.
            return [b"".join(release_bytes(Release.objects.get(), form)) for form in FORMATS if form != ".xlsx"]

    assert exports("it") == exports("en")


@pytest.mark.browser
def test_a_crowded_case_fits_the_screen_in_italian(admin, log_in):
    ada, *_ = crowded_case()
    desk = Desk(log_in(admin, locale="it-IT"))
    desk.sees(ada)
    desk.notices("Salva e avanti")
    for part in ("html", ".sheet", ".masthead"):
        overflow = "e => [e.scrollHeight - e.clientHeight, e.scrollWidth - e.clientWidth]"
        assert desk.page.locator(part).evaluate(overflow) == [0, 0], part
