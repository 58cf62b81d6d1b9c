import os
import sys

# `python -m` looks in the current folder first, where a user's report.py or random.py would run in place of a module.
if not sys.flags.safe_path and sys.path[0] != os.path.dirname(os.path.dirname(__file__)):
    del sys.path[0]

from verifier.cli import start

start()
