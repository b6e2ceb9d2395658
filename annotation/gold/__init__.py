"""The gold standard's releases: freezing, importing, comparing and exporting them."""
