from django.contrib.auth import views as auth
from django.contrib.messages.views import SuccessMessageMixin
from django.utils.translation import gettext_lazy as _


class ChangePassword(SuccessMessageMixin, auth.PasswordChangeView):  # type: ignore[type-arg]
    success_url = "/"
    success_message = _("Your password has been changed.")
