import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "lead_site.settings")
application = get_wsgi_application()
# Loaded code is no garbage. Left in the collector's sight, it would add 50 ms to a page now and then.
get_resolver().check()
gc.freeze()
