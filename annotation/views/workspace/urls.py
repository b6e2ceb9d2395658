from django.urls import path

from annotation.views.workspace import account

urlpatterns = [
    path("password/", account.ChangePassword.as_view(), name="password_change"),
]
