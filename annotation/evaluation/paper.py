"""The settings and the published figures of "LEAD: LLM-enhanced Engine for Author Disambiguation", section 4.

Its figures are for its own gold standard, with Scopus's references and Llama 3.1 70B Instruct.
"""

from typing import Any

from annotation.evaluation.scores import MEASURES

PAIRS, RIGHT = 606, 394
# Table 7's. The row llm-enriched has coupling as its only enrichment, and lead has both.
SETTINGS: dict[str, Any] = {
    "threshold": 0.15,
    "years": [2016, 2023],
    "level": "area",
    "metadata": "titles",
    "sample": None,
    "enrichment": "both",
    "answers": "generated",
}
THRESHOLDS = (0.25, 0.20, 0.15, 0.10)
SHORT_WINDOW = 4

# Precision, recall, F1 and accuracy in per cent, then seconds where they are given.
Figures = tuple[float, ...]
METHODS: dict[str, Figures] = {
    "spreading": (85.0, 87.8, 86.3, 81.8, 2.432),
    "coupling": (96.6, 92.9, 94.7, 93.2, 1.883),
    "llm": (97.7, 89.8, 93.6, 92.1, 5381),
    "llm-enriched": (97.0, 92.4, 94.7, 93.2, 4602),
    "lead": (96.2, 97.2, 96.7, 95.7, 1842),
}
# Table 9, by metadata and sample, and then by enrichment.
PLAIN_PROMPTS: dict[tuple[str, int | None], Figures] = {
    ("keywords", 10): (96.2, 83.9, 90.0, 87.4, 4720),
    ("titles", 10): (97.7, 86.3, 91.6, 89.7, 4807),
    ("abstracts", 10): (98.3, 86.0, 91.7, 89.9, 5051),
    ("titles", None): (97.7, 89.8, 93.6, 92.1, 5381),
}
ENRICHED_PROMPTS: dict[str, Figures] = {
    "spreading": (98.8, 85.0, 91.4, 89.6, 5097),
    "coupling": (97.0, 92.4, 94.7, 93.2, 4602),
    "both": (98.8, 84.2, 90.9, 89.1, 5108),
}
# Table 10. Its recall by area is not Table 7's; each is given here as it was printed.
LEVELS: dict[str, Figures] = {
    "field": (89.4, 74.9, 81.5, 77.9),
    "group": (89.1, 76.4, 82.2, 78.5),
    "area": (85.0, 87.6, 86.3, 81.8),
}
# Table 11, by first year and threshold.
WINDOWS: dict[tuple[int, float], Figures] = {
    (2020, 0.25): (98.8, 82.7, 90.1, 88.1),
    (2020, 0.20): (97.7, 85.8, 91.4, 89.4),
    (2020, 0.15): (97.3, 89.8, 93.4, 91.7),
    (2020, 0.10): (95.0, 91.9, 93.4, 91.6),
    (2016, 0.25): (99.1, 86.0, 92.1, 90.5),
    (2016, 0.20): (97.8, 89.1, 93.0, 91.6),
    (2016, 0.15): (96.6, 92.9, 94.7, 93.2),
    (2016, 0.10): (94.7, 94.4, 94.5, 92.9),
}
# Table 12, by threshold and enrichment.
SENSITIVITY: dict[tuple[float, str], Figures] = {
    (0.25, "coupling"): (94.4, 98.4, 96.4, 95.2, 1895),
    (0.25, "spreading"): (97.9, 93.1, 95.4, 94.2, 2116),
    (0.25, "both"): (98.7, 93.1, 95.8, 94.7, 2170),
    (0.20, "coupling"): (93.3, 98.5, 95.8, 94.4, 1766),
    (0.20, "spreading"): (96.6, 94.4, 95.5, 94.2, 1944),
    (0.20, "both"): (97.4, 94.7, 96.0, 94.9, 2007),
    (0.15, "coupling"): (92.4, 98.7, 95.5, 93.9, 1628),
    (0.15, "spreading"): (95.7, 96.7, 96.2, 95.0, 1778),
    (0.15, "both"): (96.2, 97.2, 96.7, 95.7, 1842),
    (0.10, "coupling"): (90.9, 98.7, 94.7, 92.7, 1528),
    (0.10, "spreading"): (93.9, 97.5, 95.6, 94.2, 1675),
    (0.10, "both"): (94.3, 97.7, 96.0, 94.2, 1721),
}


def published(figures: Figures) -> dict[str, float]:
    """In the units of our own figures."""
    shares = {name: round(value / 100, 3) for name, value in zip(MEASURES, figures, strict=False)}
    return shares | ({"seconds": figures[-1]} if len(figures) > len(MEASURES) else {})
