"""Scoring the methods against a gold standard, as the LEAD paper's tables do."""
