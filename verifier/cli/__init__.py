"""The command line, a thin layer over `verifier.api`."""

import gc


def start() -> None:
    """Runs the command, and ends the process."""
    gc.set_threshold(500_000)  # modules and terms live to the end, so frequent collections find nothing
    from verifier.cli.main import main

    main()
