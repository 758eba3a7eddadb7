"""Sentences: normalising, trees, tags and parsers."""
