"""SMCG's human study (its section 4.6): a page for raters, and a figure from what they return."""
