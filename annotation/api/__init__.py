"""The REST API, the reconciliation service for OpenRefine, and the tokens that open them."""
