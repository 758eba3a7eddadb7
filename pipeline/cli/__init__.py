"""The `mimicap` command: one file a subcommand."""
