"""The one paper type, which every source yields and the paper format spells out."""

from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

# A reference's hash ends in two bits that give its namespace; the last place stands for any other.
REFERENCE_NAMESPACES = ("scopus", "openalex", "text", "other")
NAMESPACE_BITS = 0b11
NO_ID = ""  # authors without an id are indexed under this one
CLUSTER_PREFIX = "cluster-"  # of the author ids that LEAD makes, which no source knows


class Affiliation(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    name: str | None = None
    city: str | None = None


class Author(msgspec.Struct, omit_defaults=True, gc=False):
    id: str | None = None
    given: str | None = None
    surname: str | None = None
    orcid: str | None = None
    affiliations: tuple[Affiliation, ...] = ()


class Paper(msgspec.Struct, omit_defaults=True, gc=False):
    id: str
    title: str
    authors: tuple[Author, ...]
    source: str = "scopus"
    doi: str | None = None
    year: int | None = None
    venue: str | None = None
    abstract: str | None = None
    keywords: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()
    author_count: int | None = None
    references: tuple[str, ...] = ()
    reference_source: str | None = None


class PackedPaper(NamedTuple):
    """A paper as it is stored: its references, of any namespaces, are hashes beside it."""

    paper: Paper
    references: NDArray[np.int64]


def paper_key(source: str, paper_id: str) -> int:
    """The number by which a paper is indexed; it fits a signed 64-bit column."""
    return xxh3_64_intdigest(f"{source}:{paper_id}".encode()) >> 1


def cluster_id(founder: str) -> str:
    return f"{CLUSTER_PREFIX}{xxh3_64_intdigest(founder.encode()):016x}"


def is_cluster(author_id: str) -> bool:
    return author_id.startswith(CLUSTER_PREFIX)


def namespace_code(namespace: str) -> int:
    return REFERENCE_NAMESPACES.index(namespace if namespace in REFERENCE_NAMESPACES else "other")


def pack(paper: Paper) -> PackedPaper:
    namespace = paper.reference_source or paper.source
    hashes = np.fromiter(map(xxh3_64_intdigest, map(str.encode, paper.references)), np.uint64, len(paper.references))
    hashes ^= np.uint64(xxh3_64_intdigest(namespace.encode()))
    references = hashes.view(np.int64) & ~NAMESPACE_BITS | namespace_code(namespace)
    return PackedPaper(msgspec.structs.replace(paper, references=(), reference_source=None), references)
