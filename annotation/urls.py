from django.urls import include, path

from annotation.views import passwords, tokens

urlpatterns = [
    path("password/", passwords.ChangePassword.as_view(), name="password_change"),
    path("tokens/", tokens.tokens, name="tokens"),
    path("tokens/<int:pk>/revoke/", tokens.revoke, name="revoke_token"),
    path("", include("annotation.views.workspace.urls")),
    path("", include("annotation.views.office.urls")),
    path("", include("annotation.views.gold.urls")),
    path("", include("annotation.views.quality.urls")),
    path("", include("annotation.api.urls")),
]
