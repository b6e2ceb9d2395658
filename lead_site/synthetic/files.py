"""The synthetic country as the files that a user would import."""

import gzip
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

import msgspec

from lead_site.synthetic import words
from lead_site.synthetic.papers import Library
from lead_site.synthetic.people import Group, Population, Researcher
from matching.outcomes import GOLD_COLUMNS
from matching.registry.fields import disciplines_of
from matching.spreadsheets import save_table

REGISTRY_COLUMNS = ("Fascia", "Cognome e Nome", "Ateneo", "S.S.D.", "S.C.", "Struttura di afferenza", "AU_ID")


class Files(NamedTuple):
    registry: Path
    papers: Path
    pairs: Path  # right and wrong candidates of the academics who are not seeds

    @classmethod
    def at(cls, folder: Path) -> "Files":
        return cls(folder / "registry.csv", folder / "papers.jsonl.gz", folder / "pairs.tsv")


def generate(folder: Path, academics: int, seed: int = 0) -> Files:
    """About 16 papers and 650 references an academic, as in Italy. The same arguments give the same files."""
    folder.mkdir(parents=True, exist_ok=True)
    files = Files.at(folder)
    population = Population(academics, seed)
    signed: set[str | None] = set()
    with gzip.open(files.papers, "wb", compresslevel=1) as lines:
        for paper in Library(population, seed).papers():
            signed.update(author.id for author in paper.authors)
            lines.write(msgspec.json.encode(paper) + b"\n")
    people = [(group, academic) for group in population.groups for academic in group.academics]
    random = Random(seed)
    save_table(files.registry, REGISTRY_COLUMNS, (_registry_row(*person, random) for person in people))
    save_table(files.pairs, (*GOLD_COLUMNS, "class"), _pairs(people, signed))
    return files


def _registry_row(group: Group, academic: Researcher, random: Random) -> list[str]:
    name = academic.surname.replace("è", "e'").upper() + "\N{NO-BREAK SPACE}" + academic.given
    codes = [disciplines_of(group.field)[0], group.field]
    department = words.AREAS[group.field[:2]][0]
    return [random.choice(words.ROLES), name, group.university, *codes, department, academic.profile * academic.seed]


def _pairs(people: list[tuple[Group, Researcher]], signed: set[str | None]) -> Iterator[list[str | int]]:
    seeds = {academic.profile for _, academic in people if academic.seed}
    for number, (group, academic) in enumerate(people, 1):
        if not academic.seed:
            labels = dict.fromkeys(academic.lookalikes, 0) | {academic.profile: 1, academic.stray: 1}
            codes = [group.field, disciplines_of(group.field)[0]]
            for profile, label in labels.items():
                if profile in signed and profile not in seeds:
                    yield [number, academic.given, academic.surname, *codes, group.university, profile, label]
