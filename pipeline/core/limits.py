"""Limits on text that several stages share. Each is well above what real datasets hold."""

# A sentence past this is refused by the readers and not parsed. ActivityNet's longest caption has about 80.
MAX_WORDS = 200
# Levels of a parse tree. A caption's is about ten deep, and a tree is walked by recursion.
MAX_TREE_DEPTH = 250
