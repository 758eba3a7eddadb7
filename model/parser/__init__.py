"""A span-based chart parser (Kitaev and Klein, 2018) on a small BERT."""
