"""The dashboard, and the admin's pages: imports, harvests, runs and users."""
