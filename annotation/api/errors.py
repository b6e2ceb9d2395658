"""Every error is one JSON object, with a `code` for programs and a `detail` for people."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.utils.translation import gettext as _
from rest_framework import exceptions, serializers
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotation.blinding import hidden_among
from annotation.conflicts import Conflict, Owned
from matching.errors import Refused


class Clash(exceptions.APIException):
    status_code = 409


class KeyReused(exceptions.APIException):
    status_code = 422
    default_code = "key_reused"


class TooLarge(exceptions.APIException):
    status_code = 413
    default_code = "too_large"


class OwnerSerializer(serializers.Serializer[Any]):
    academic = serializers.CharField(source="academic.uid")
    author_id = serializers.CharField(source="profile.author_id")
    origin = serializers.CharField()


class ErrorSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    detail = serializers.CharField()
    invalid = serializers.DictField(required=False, help_text="With `invalid`: what is wrong with each value.")
    owners = OwnerSerializer(many=True, required=False, help_text="With `owned`: who has the profiles.")
    may_take = serializers.BooleanField(required=False, help_text="With `owned`: whether `insist` may be `take`.")


def answer_error(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Owned):
        hidden = hidden_among(context["view"].user, [owner.academic.pk for owner in error.owners])
        owners = [owner for owner in error.owners if owner.academic.pk not in hidden]
        detail = str(error) if owners == error.owners else _("Another academic has a claim on one of these profiles.")
        owned = {"code": "owned", "detail": detail, "owners": owners, "may_take": error.may_take}
        return Response(ErrorSerializer(owned).data, status=409)
    if isinstance(error, Conflict):
        error = Clash(str(error), "stale")
    elif isinstance(error, Refused):
        error = exceptions.ParseError(str(error), "refused")
    elif isinstance(error, Http404):
        error = exceptions.NotFound()
    elif isinstance(error, PermissionDenied):
        error = exceptions.PermissionDenied()
    if not isinstance(error, exceptions.APIException) or (response := exception_handler(error, context)) is None:
        return None
    if isinstance(error, exceptions.ValidationError):
        names = ", ".join(error.detail)  # type: ignore[arg-type]
        response.data = {"code": "invalid", "detail": _("Check: %s.") % names, "invalid": error.detail}
    else:
        response.data = {"code": error.get_codes(), "detail": error.detail}
    return response
