"""`python -m mimicap`, for where the `mimicap` command is not on the PATH."""

from mimicap.pipeline.cli.main import main

main()
