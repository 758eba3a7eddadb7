"""Videos in, feature shards out."""
