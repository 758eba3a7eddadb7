"""One module a family. A method is whatever writes a table of predictions."""
