"""What a key may do, in plain words."""

from typing import Any

from django.utils.translation import gettext as _

from matching.errors import Refused
from matching.harvest.clients import apis, connected
from matching.harvest.keys import key
from matching.models import Source
from matching.sources.service import BadRequest, Unavailable


def describe_entitlement(source: str) -> dict[str, Any]:
    """Asks the service. `usable` says whether a harvest can start, and `sentences` why."""
    try:
        with connected(source) as clients:
            is_scopus = source == Source.SCOPUS
            capabilities = (clients.scopus if is_scopus else clients.openalex).capabilities()
            own = [api for api in apis().values() if api.title.startswith(Source(source).label)]
            left = {api.title: clients.ledgers[source].remaining(api) for api in own}
    except (Refused, Unavailable, BadRequest) as problem:
        return {"usable": False, "sentences": [f"{str(problem).rstrip('.')}."]}
    words = _in_words()
    allowed = [words[one.name] for one in capabilities if one.allowed]
    denied = [words[one.name] for one in capabilities if not one.allowed]
    sentences = []
    if allowed:
        sentences.append(_("With this access LEAD can %s.") % ", ".join(allowed))
    if denied:
        sentences.append(_("It cannot %s.") % ", ".join(denied))
        sentences.append(
            _(
                "Scopus does not recognise a subscription: work from the campus network or its VPN, "
                "ask Elsevier for an institutional token, or harvest OpenAlex."
            )
        )
    if not is_scopus and not key("openalex"):
        sentences.append(_("There is no OpenAlex key; a free one gives ten times the daily allowance."))
    if counts := [f"{title} {count:,}" for title, count in left.items() if count is not None]:
        sentences.append(_("Left of the quota: %s.") % "; ".join(counts))
    return {"usable": not denied, "sentences": sentences}


def _in_words() -> dict[str, str]:
    return {
        "list": _("list papers"),
        "papers": _("read papers with their authors"),
        "names": _("search for names"),
        "merges": _("follow merged profiles"),
        "references": _("read references"),
    }
