import os
import shutil
from collections.abc import Callable

import pytest


@pytest.fixture(scope="session")
def program() -> Callable[[str], str]:
    """Finds a program on the PATH. Without it the test is skipped, or fails where REQUIRE_PROGRAMS is set, as in CI."""

    def find(name: str) -> str:
        give_up = pytest.fail if os.environ.get("REQUIRE_PROGRAMS") else pytest.skip
        return shutil.which(name) or give_up(f"needs {name}")

    return find
