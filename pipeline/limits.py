"""Limits on text that several stages share. Each is well above what real datasets hold."""

# A sentence past this is refused by the readers and not parsed. ActivityNet's longest caption has about 80.
MAX_WORDS = 200
# Levels of a parse tree. A right-branching sentence takes up to two a word.
MAX_TREE_DEPTH = 2 * MAX_WORDS
