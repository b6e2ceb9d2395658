"""The stored corpus: writing it, reading it, and its matrices."""
