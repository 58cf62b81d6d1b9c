"""Puts a reading before the checker."""


def proves(text: str) -> bool:
    return False
