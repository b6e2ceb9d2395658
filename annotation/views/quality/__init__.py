"""The pages of double review and audits."""
