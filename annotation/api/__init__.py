"""The REST API, and the reconciliation service for OpenRefine."""
