"""Invented gold standards."""

import csv
import io

from annotation.cases import case_for
from annotation.gold.exports import FORMATS, release_bytes
from annotation.gold.releases import find_release
from annotation.judging import judge
from matching.models import Academic
from matching.registry.finding import add_academics
from matching.registry.pairs import PairRow
from tests.invented import profile
from tests.processes import lead

HEADER = ("id", "name", "surname", "RF", "AD", "university", "AUID", "class")
ADA = ("1", "ADA", "INVENTATA", "09/E3", "ING-INF/01", "UNIVERSITÀ DI BOLOGNA")
UGO = ("2", "UGO", "FITTIZIO", "05/E1", "BIO/10", "UNIVERSITÀ DI BARI")
PAIRS = [(*ADA, "9001", "1"), (*ADA, "9002", "0"), (*UGO, "9003", "1")]


def write_table(path, rows, header=HEADER):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows([header, *rows])
    return path


def imported(folder, *options, name="first", rows=PAIRS):
    return lead("import_gold", write_table(folder / "gold.tsv", rows), "--name", name, *options)


def registered(number, given, surname, field, discipline, university):
    [pk] = add_academics([PairRow(1, [], number, given, surname, field, discipline, university, "", None)])
    return Academic.objects.get(pk=pk)


def answer(curator, academic, answers, **options):
    by_profile = {profile(author_id).pk: given for author_id, given in answers.items()}
    return judge(curator, case_for(academic, "scopus"), by_profile, **options)


def content(name, extension=".tsv", **options):
    return b"".join(release_bytes(find_release(name), extension, **options))


def every_export(name):
    return {extension: content(name, extension) for extension in FORMATS}


def read_rows(data):
    return list(csv.DictReader(io.StringIO(data.decode()), delimiter="\t"))


def columns(name, *wanted):
    return [tuple(row[column] for column in wanted) for row in read_rows(content(name))]
