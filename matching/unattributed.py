"""Authors without an id: the papers under each academic's name are clustered, and the clusters become profiles.

A paper stays in the profile that it was given, since curators judge profiles. Later papers join one or found another.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.msgpack import encode
from msgspec.structs import replace

from matching.clustering.records import grouped, name_from_parts, record_of
from matching.database import chunks
from matching.jobs import Work
from matching.methods.memory import Memory
from matching.methods.problem import Person
from matching.papers.matrices import cache_folder
from matching.papers.reading import KEYS, corpus_version, papers_by_key, unpack, visible_bylines, visible_papers
from matching.papers.writing import store_papers
from matching.registry.names import NameIndex, fold
from matching.sources.paper import NO_ID, Paper, cluster_id, is_cluster

Printed = tuple[str, str]  # given names and surname


class Block(NamedTuple):
    """The keys of the papers under one surname and initial."""

    waiting: set[int]
    clustered: set[int]
    names: set[Printed]


def attribute_papers(work: Work, source: str, people: Sequence[Person]) -> int:
    """Gives an id to each author who has none and could be one of these people, and says how many there were."""
    if not visible_bylines(source).filter(author_id=NO_ID).exists():
        return 0
    names = [(person.given, person.surname) for person in people]
    cache_folder(source).mkdir(parents=True, exist_ok=True)

    def open_blocks() -> list[Block]:
        """Finding that nothing is left takes a look at every printed name, so it is done once for these inputs."""
        key = corpus_version(source), encode(names)
        return Memory(cache_folder(source)).recall("unattributed", lambda: _blocks(source, names), key)

    blocks = open_blocks()
    given: dict[int, dict[Printed, list[str]]] = defaultdict(lambda: defaultdict(list))
    for done, block in enumerate(blocks):
        work.progress("Grouping papers without author ids", done, len(blocks))
        for key, name, profile in _profiles(block):
            given[key][name].append(profile)
    count = sum(len(profiles) for names in given.values() for profiles in names.values())
    if given:
        store_papers(work, _signed(given), "Storing the groups as profiles")
        open_blocks()  # For the next run, since storing has changed the corpus's version.
    return count


def _blocks(source: str, academics: Sequence[Printed]) -> list[Block]:
    waiting: dict[Printed, set[int]] = {}
    index = NameIndex(academics)
    rows = visible_bylines(source).values_list("given", "surname", "paper_keys", "author_id")
    for given, surname, keys, _ in rows.filter(author_id=NO_ID).iterator():
        if (given, surname) in waiting or index.find(given, surname):
            waiting.setdefault((given, surname), set()).update(np.frombuffer(keys, KEYS).tolist())
    blocks: dict[str, Block] = defaultdict(lambda: Block(set(), set(), set()))
    for surnames in chunks({fold(surname)[:100] for _, surname in waiting}):
        for given, surname, packed, author_id in rows.filter(surname_key__in=surnames).exclude(author_id=NO_ID):
            # The index still lists a paper under no id after it has been given one.
            done = np.frombuffer(packed, KEYS).tolist()
            waiting.get((given, surname), set()).difference_update(done)
            if is_cluster(author_id):
                block = blocks[name_from_parts(given, surname).short]
                block.clustered.update(done)
                block.names.add((given, surname))
    for name, left in waiting.items():
        block = blocks[name_from_parts(*name).short]
        block.waiting.update(left)
        block.names.add(name)
    return [block for block in blocks.values() if block.waiting]


def _profiles(block: Block) -> Iterator[tuple[int, Printed, str]]:
    """A profile for each byline of the block that has none."""
    from matching.clustering import auto  # Few runs get this far.

    bylines, records = [], []
    for keys in chunks(sorted(block.waiting | block.clustered)):
        rows = visible_papers().filter(key__in=keys).order_by("key").values_list("key", "record", "references")
        for key, record, references in rows:
            packed = unpack(bytes(record), bytes(references))
            for place, author in enumerate(packed.paper.authors):
                name = author.given or "", author.surname or ""
                if name in block.names and (not author.id or is_cluster(author.id)):
                    bylines.append((key, name, place, author.id))
                    records.append(record_of(packed, place)._replace(profile=author.id or ""))
    if all(record.profile for record in records):
        return
    found = []
    for group in grouped(bylines, auto.cluster(records, auto.CAREFUL_BARS)):
        key, name, place, _ = group[0]
        profile = next((known for *_, known in group if known), None) or cluster_id(f"{key} {place} {name}")
        found += [(key, place, name, profile) for key, name, place, known in group if not known]
    for key, _, name, profile in sorted(found):
        yield key, name, profile


def _signed(given: dict[int, dict[Printed, list[str]]]) -> Iterator[Paper]:
    """Versions of the papers that say nothing but who wrote them."""
    for keys in chunks(given):
        for key, paper in papers_by_key(keys).items():
            authors = []
            for author in paper.authors:
                profiles = given[key][author.given or "", author.surname or ""]
                authors.append(replace(author, id=profiles.pop(0)) if profiles and not author.id else author)
            yield Paper(paper.id, "", tuple(authors), paper.source)
