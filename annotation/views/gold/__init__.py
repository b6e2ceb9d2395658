"""The pages of releases and evaluations."""
