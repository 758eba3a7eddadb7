"""Everything that touches files: one subpackage a stage."""
