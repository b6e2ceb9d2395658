"""The ways in which two papers under one name can resemble each other, each as a set of terms."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from matching.clustering.records import Record, word_set, words

STEM_LETTERS = 6
FUNCTION_WORDS = word_set("""
    a an and are as at be been between by can for from has have in into is it its not of on or our over than that the
    their these this through to under using via was we were which with
""")
# So many people bear these that a surname and an initial seldom mean one person.
COMMON_SURNAMES = word_set("""
    bai cai cao chan chang chen cheng cho choi chu chung cui dai deng ding dong du fan fang feng fu gao gu guo han he
    hong hou hsu hu huang hwang jang jeong jia jiang jin jung kang kim lee li liang liao lim lin liu lu luo ma meng oh
    pan park peng qian qin ren shen shi shin song su sun tan tang tian tsai wan wang wei wong wu xia xiao xie xu yan
    yang yao ye yin yoon yu yuan zeng zhang zhao zheng zhong zhou zhu zou nguyen tran ito kato kobayashi nakamura
    saito sato suzuki takahashi tanaka watanabe yamada yamamoto yoshida ahmed ali das gupta khan kumar patel sharma
    singh anderson brown davis johnson jones martin miller smith taylor thomas williams wilson garcia gonzalez lopez
    martinez muller rodriguez santos schmidt silva bianchi ferrari rossi russo
""")
# With each one's weight in the papers' topics. In a merge, the networks weigh them.
VIEWS = {
    "rare co-authors": 1.0,
    "common co-authors": 0.5,
    "co-authors in full": 0.5,
    "organisation words": 0.5,
    "organisation phrases": 0.5,
    "title words": 0.5,
    "all words": 1.0,
    "phrases": 0.5,
    "venue": 0.3,
    "venue words": 0.3,
    "references": 1.0,
}


def view_matrices(records: Sequence[Record]) -> list[csr_array]:
    """Paper × term, one matrix for each of VIEWS."""
    return [incidence(view) for view in zip(*map(_terms, records), strict=True)]


def incidence(rows: Iterable[Iterable[Hashable]]) -> csr_array:
    """Row × distinct term, holding ones."""
    columns: dict[Hashable, int] = {}
    indices, ends = [], [0]
    for row in rows:
        indices += [columns.setdefault(term, len(columns)) for term in dict.fromkeys(row)]
        ends.append(len(indices))
    parts = np.ones(len(indices), np.float32), np.array(indices, np.int32), np.array(ends, np.int32)
    return csr_array(parts, (len(ends) - 1, len(columns)))


def _terms(record: Record) -> tuple[Iterable[Hashable], ...]:
    coauthors = record.coauthors
    organisation = [word for word in words(record.organisation) if word not in FUNCTION_WORDS]
    title, keywords = stems(record.title), [tuple(stems(keyword)) for keyword in record.keywords]
    venue = [word for word in stems(record.venue) if not word[0].isdigit()]
    return (
        [name.short for name in coauthors if name.surname not in COMMON_SURNAMES],
        [name.short for name in coauthors if name.surname in COMMON_SURNAMES],
        [name.full for name in coauthors if len(name.given) > 1 or not name.is_abbreviated],
        organisation,
        list(pairwise(organisation)),
        title,
        [*title, *(word for keyword in keywords for word in keyword), *stems(record.abstract), *venue],
        [*pairwise(title), *keywords],
        [tuple(venue)] if venue else [],
        venue,
        record.references,
    )


def stems(text: str) -> list[str]:
    return [word[:STEM_LETTERS].removesuffix("s") for word in words(text) if word[1:] and word not in FUNCTION_WORDS]
