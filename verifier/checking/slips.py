"""What an author may have meant by a number or a relation. Repairs of steps and of documents both draw on this."""

from collections.abc import Iterator

STRICTNESS = {"<": "<=", ">": ">="}
TURNED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}


def other_numbers(number: int) -> list[int]:
    """The nearest first."""
    near = [number + 1, number - 1, 2 * number, number // 2 if number % 2 == 0 else number, number + 2, number - 2]
    return [each for each in dict.fromkeys(near) if each != number and each >= 0]


def other_relations(relation: str) -> Iterator[str]:
    """Those that say the most first."""
    if relation in STRICTNESS:
        yield STRICTNESS[relation]
    yield from [TURNED[relation]] if relation in TURNED else ["<=", ">="] if relation == "=" else []
