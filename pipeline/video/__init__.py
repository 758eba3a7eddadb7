"""Finding and decoding videos."""
