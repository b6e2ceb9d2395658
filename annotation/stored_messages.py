"""What jobs store in English, put into the language of whoever reads it.

A job has no reader while it runs, and much of its code knows nothing of Django. So its activities, errors and reasons
are recognised when they are shown. What is not listed here stays English.
"""

import re
from functools import cache

from django.utils.formats import number_format
from django.utils.translation import gettext
from django.utils.translation import gettext_noop as _

# %(cause)s holds another message, %s a list of them, and %(limit)s a number.
MESSAGES = (
    # Activities
    _("Reading the registry"),
    _("Reading papers"),
    _("Reading the gold standard"),
    _("Reading %(file)s"),
    _("Joining careers"),
    _("Storing"),
    _("Storing papers"),
    _("Storing references"),
    _("Storing the groups as profiles"),
    _("Storing the evidence"),
    _("Grouping papers without author ids"),
    _("Building matrices"),
    _("Finding candidates"),
    _("Deciding"),
    _("Asking the LLM"),
    _("Updating links and cases"),
    _("Adopting the labels"),
    _("Checking the key"),
    _("Looking up ORCID iDs"),
    _("Searching for names"),
    _("Fetching the profiles' papers"),
    _("Following merged and split profiles"),
    _("Fetching references from OpenAlex"),
    _("Fetching references from Scopus"),
    # Jobs, runs and evaluations
    _("A step was cancelled."),
    _("The command that ran it was stopped."),
    _("It was cut off each time; is memory or disk short?"),
    _("Storage failed: %(detail)s"),
    _("Unexpected %(error)s; the log has the details."),
    _("There is nobody to link: import a registry first."),
    _("There are no %(source)s papers: import or harvest some first."),
    _(
        "The method %(method)s needs seeds with papers, and there are none: import a registry with author ids and "
        "their papers, or use the method auto."
    ),
    _("The method %(method)s needs an LLM: set LEAD_LLM_URL and LEAD_LLM_MODEL."),
    _("The LLM server at LEAD_LLM_URL is not answering: %(detail)s."),
    _("%(failed)s of %(asked)s questions to the LLM got no answer (%(detail)s)."),
    _("Another run asks only those again."),
    _("%(gold)s has no %(source)s pair that is labelled right or wrong."),
    # Harvests
    _("Scopus rejects the key. Check it, and the institutional token that belongs to it."),
    _("OpenAlex rejects the key. Check it, or remove it to work without one."),
    _(
        "Scopus does not recognise a subscription: work from the campus network or its VPN, "
        "or ask Elsevier for an institutional token"
    ),
    _("The quota of %(api)s is spent until %(when)s UTC"),
    _("%(service)s cannot be reached (%(error)s)"),
    _("%(api)s asks for fewer requests a second"),
    _("more than %(limit)s profiles in Italy have this name"),
    _("With this access LEAD can %s."),
    _("It cannot %s."),
    _("Left of the quota: %s."),
    # Registries and files of pairs
    _("the file is empty"),
    _("the file is larger than the limit of %(limit)s MB"),
    _("the file is neither a workbook nor text in UTF-8, UTF-16 or Windows-1252"),
    _("the file is neither a workbook nor text: line %(line)s holds a control character"),
    _("the file is a damaged or password-protected workbook, or another kind of archive"),
    _("the download is cut short: its table never ends"),
    _("row %(row)s opens a quotation mark and does not close it"),
    _("none of the first %(limit)s rows is a header with %(cause)s"),
    _("a name (“Cognome e Nome”, or “Cognome” and “Nome”) and a field or role"),
    _("a name, a field (RF or AD) and a profile id (AUID)"),
    _("several sheets hold pairs under different headers; keep one"),
    _("the file holds no labelled pair"),
    _(
        "this is a file of labelled pairs, and its wrong ids would become links; "
        "import it as a gold standard, or remove the column of labels"
    ),
    _("the row has %(cells)s cells and the header %(columns)s"),
    _("the row has no university"),
    _("the row has no name"),
    _("the row has no given name"),
    _("the row has no surname"),
    _("“%(cell)s” is not a name"),
    _("“%(cell)s” is not a year"),
    _("the name “%(name)s” lost a letter when the file was saved: retype it, and save as UTF-8 or xlsx"),
    _(
        "cannot tell the surname from the given names in “%(name)s”: write the surname alone in capitals, or a comma "
        "after it"
    ),
    _("%(cause)s (the person is kept, without it)"),
    _("“%(cell)s” is not a Scopus id, an OpenAlex id or an ORCID iD"),
    _("the id %(id)s has lost digits in a spreadsheet: retype it in a cell formatted as text"),
    _("the ORCID iD %(id)s is mistyped: its check digit is wrong"),
    _("the row has no profile id"),
    _("the row has no label (1 or 0, under class or correct)"),
    _("the label “%(cell)s” is neither 1 nor 0"),
    # Files of papers
    _("this is not a file of papers: expected JSON Lines, a Scopus CSV export or answer, or OpenAlex works"),
    _("it is a workbook or a zip archive; give the CSV or JSON file itself"),
    _("it is XML or a web page; save Scopus answers as JSON (Accept: application/json)"),
    _("it is larger than the limit of %(limit)s MB; split it"),
    _("it is not valid JSON (%(detail)s)"),
    _("its text is damaged or in mixed encodings; save it as UTF-8"),
    _("the gzip file is cut off or damaged"),
    _("the CSV file is cut off or damaged (%(detail)s)"),
    _("the export has no %(column)s column; export again with it"),
    _("no paper can be read from it (row %(row)s: %(cause)s)"),
    _('%(file)s, row %(row)s: its references are probably cut short; export without "Truncate" to get all'),
    _("the row has no EID"),
    _("the row has %(authors)s authors but %(ids)s author ids"),
    _("the row has %(cells)s cells under %(columns)s column names"),
    _("the paper has no id"),
    _("the year %(year)s is not between %(first)s and %(last)s"),
    _("a spreadsheet has rounded the id %(id)s; use the file as it was exported"),
    _("this is an error message from Scopus, not a paper"),
    _("this is a Scopus author profile, not a paper"),
    _("the answer lists no authors: ask Scopus Search for view=COMPLETE"),
)
MAX_LENGTH = 600
BETWEEN_SENTENCES = r"(?<=\.) (?=[A-Z\d])"


def translated(text: str) -> str:
    """A message, several sentences of them, or one that follows a file's name and a colon."""
    if len(text) > MAX_LENGTH:
        return text
    if (whole := gettext(text)) != text or text in MESSAGES:
        return whole
    for message, pattern in _patterns():
        if found := pattern.fullmatch(text):
            values = {name: _value(name, value) for name, value in found.groupdict().items()}
            return gettext(message) % (values or ", ".join(map(gettext, found[1].split(", "))))
    if len(sentences := re.split(BETWEEN_SENTENCES, text)) > 1:
        return " ".join(map(translated, sentences))
    name, colon, cause = text.partition(": ")
    return name + colon + translated(cause) if cause else text


def _value(name: str, value: str) -> str:
    if name == "limit" and (digits := value.replace(",", "")).isdecimal():
        return number_format(digits, force_grouping=True)
    return translated(value) if name == "cause" else value


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    def pattern(message: str) -> re.Pattern[str]:
        one_sentence = f"(?!.*{BETWEEN_SENTENCES})" if message.endswith(".") else ""
        escaped = re.sub(r"%\\\((\w+)\\\)s", r"(?P<\1>.+?)", re.escape(message))
        return re.compile(one_sentence + escaped.replace("%s", "(.+)"))

    return [(message, pattern(message)) for message in MESSAGES if "%" in message]
