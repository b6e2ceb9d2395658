from django.urls import include, path, re_path
from rest_framework.routers import SimpleRouter

from annotation.api import (
    academics,
    candidates,
    cases,
    downloads,
    judgements,
    papers,
    reference,
    releases,
    runs,
)
from annotation.api.reconciling import views as service
from matching.models import Source

router = SimpleRouter()
for resource in (
    academics.Academics,
    candidates.Candidates,
    cases.Cases,
    papers.Papers,
    judgements.Judgements,
    runs.Runs,
    releases.Releases,
):
    router.register(resource.__name__.lower(), resource, basename=resource.__name__.lower())

endpoints = [
    path("", reference.page, name="reference"),
    path("schema/", reference.OpenApi.as_view(), name="schema"),
    *router.urls,
    path("links/", downloads.Links.as_view({"get": "download"}), name="links"),
    re_path("", reference.Missing.as_view()),
]
# With or without a last slash: clients turn a redirected POST into a GET.
SERVICE = rf"^reconcile/(?P<secret>\w+)/(?P<source>{'|'.join(Source.values)})"

urlpatterns = [
    path("api/", include((endpoints, "api"))),
    re_path(SERVICE + "/?$", service.Root.as_view(), name="reconcile"),
    re_path(SERVICE + "/preview/?$", service.Preview.as_view()),
    re_path(SERVICE + "/properties/?$", service.Properties.as_view()),
    re_path(SERVICE + "/suggest/(?P<kind>entity|property|type)/?$", service.Suggest.as_view()),
    re_path("^reconcile/", service.Missing.as_view()),
]
