"""Pure functions: one file a metric, statistics per item first."""
