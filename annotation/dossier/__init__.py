"""What a page shows about academics and profiles. Nothing here writes."""
