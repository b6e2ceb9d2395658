"""The 27 subject areas of the All Science Journal Classification, which both sources use."""

from django.utils.translation import gettext, gettext_noop

_AREAS = {
    "10": gettext_noop("Multidisciplinary"),
    "11": gettext_noop("Agriculture and biology"),
    "12": gettext_noop("Arts and humanities"),
    "13": gettext_noop("Biochemistry and genetics"),
    "14": gettext_noop("Business and management"),
    "15": gettext_noop("Chemical engineering"),
    "16": gettext_noop("Chemistry"),
    "17": gettext_noop("Computer science"),
    "18": gettext_noop("Decision sciences"),
    "19": gettext_noop("Earth and planetary sciences"),
    "20": gettext_noop("Economics and finance"),
    "21": gettext_noop("Energy"),
    "22": gettext_noop("Engineering"),
    "23": gettext_noop("Environmental science"),
    "24": gettext_noop("Immunology and microbiology"),
    "25": gettext_noop("Materials science"),
    "26": gettext_noop("Mathematics"),
    "27": gettext_noop("Medicine"),
    "28": gettext_noop("Neuroscience"),
    "29": gettext_noop("Nursing"),
    "30": gettext_noop("Pharmacology and toxicology"),
    "31": gettext_noop("Physics and astronomy"),
    "32": gettext_noop("Psychology"),
    "33": gettext_noop("Social sciences"),
    "34": gettext_noop("Veterinary science"),
    "35": gettext_noop("Dentistry"),
    "36": gettext_noop("Health professions"),
}


def subject_name(code: str) -> str:
    """The area of a four-digit code; any other subject is its own name."""
    return gettext(_AREAS[code[:2]]) if len(code) == 4 and code.isdigit() and code[:2] in _AREAS else code
