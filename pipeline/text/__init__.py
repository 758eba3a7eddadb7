"""Sentences: normalising, parsing, and drawing exemplars."""
