"""The VS Code extension agrees with the server. `.ci/run` builds it."""

import json
import re
from pathlib import Path

from verifier.editor import scanning, server
from verifier.editor.feedback import Mark

EXTENSION = Path(__file__).parents[2] / "vscode"


def test_each_keyword_is_highlighted_whole() -> None:
    grammar = json.loads((EXTENSION / "proof.tmLanguage.json").read_text(encoding="utf-8"))
    patterns = [rule["match"] for rule in grammar["patterns"] if "match" in rule]
    for word in (*scanning.TOP_LEVEL, *scanning.HEADERS, *scanning.STEPS):
        assert any(re.match(pattern, f"{word} x") for pattern in patterns), word
        assert not any(re.match(pattern, f"{word}_1 x") for pattern in patterns), word


def test_each_message_and_mark_of_the_server_is_known() -> None:
    source = "".join(path.read_text(encoding="utf-8") for path in (EXTENSION / "src").glob("*.js"))
    assert all(f'"{name}"' in source for name in (server.MARKS, server.GOAL, server.GOALS_CHANGED, *Mark))
    assert {path.stem for path in (EXTENSION / "marks").iterdir()} == {*Mark, "pending"}
