"""Score a table of predictions."""
