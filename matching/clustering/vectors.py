"""BOND's node features: Word2Vec, trained on the papers at hand."""

import sys
from collections.abc import Iterable, Sequence

import numpy as np
from gensim.models import Word2Vec

from matching.clustering.graph import INSTITUTION_WORDS, STOCK_WORDS, tokens
from matching.clustering.network import Floats
from matching.clustering.records import Record

DIMENSIONS = 256
# A small corpus is read more often, until about this many words have passed; five passes leave its vectors all alike.
WORDS_READ = 8_000_000
FEATURE_LENGTH = 4


class WordVectors:
    def __init__(self, texts: Iterable[str], seed: int = 0) -> None:
        sentences = [list(map(sys.intern, _tokens(text))) for text in texts]
        # One thread, because more would make the vectors differ from run to run.
        model = Word2Vec(vector_size=DIMENSIONS, window=5, negative=5, min_count=2, workers=1, seed=seed)
        model.build_vocab(sentences)
        self._rows: dict[str, int] = model.wv.key_to_index
        if self._rows:
            passes = min(max(WORDS_READ // model.corpus_total_words, 5), 60)
            model.train(sentences, total_examples=len(sentences), epochs=passes)
        # All words share one direction, which in a small corpus is most of their length and would make all papers one.
        counts = np.array([model.wv.get_vecattr(word, "count") for word in self._rows], np.float32)
        self._vectors = model.wv.vectors - counts @ model.wv.vectors / max(counts.sum(), 1)

    def features(self, records: Sequence[Record]) -> Floats:
        """The sum over title, keywords and organisation, at one length; zeros where no word is known."""
        features = np.zeros((len(records), DIMENSIONS), np.float32)
        for row, record in zip(features, records, strict=True):
            text = " ".join((record.title, *record.keywords, record.organisation))
            if known := [self._rows[word] for word in _tokens(text) if word in self._rows]:
                row[:] = self._vectors[known].sum(axis=0)
                row *= FEATURE_LENGTH / (np.linalg.norm(row) + 1e-12)
        return features


def _tokens(text: str) -> list[str]:
    return tokens(text, INSTITUTION_WORDS, STOCK_WORDS)
