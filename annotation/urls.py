from django.urls import include, path

urlpatterns = [
    path("", include("annotation.views.workspace.urls")),
    path("", include("annotation.views.office.urls")),
    path("", include("annotation.views.gold.urls")),
    path("", include("annotation.views.quality.urls")),
    path("", include("annotation.api.urls")),
]
