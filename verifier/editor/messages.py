"""What the server and the resident process say to each other. None of it holds a term."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from report.goals import Goal
from report.model import Report
from report.scans.model import Scan
from verifier.options import Options
from verifier.runtime.files import Looks

MOST_MEMORY = 160 << 20  # bytes


@dataclass(frozen=True)
class Job:
    """One text to check. Any further message from the server cancels it."""

    file: str  # as the report will name it
    has_path: bool  # an untitled text has none
    text: str
    others: Mapping[Path, str]  # the other open texts, by their real paths
    options: Options
    most_memory: int = MOST_MEMORY  # past this, the process ends after the job
    format: str = ""  # `.tex` or `.md` for a text to scan


@dataclass(frozen=True)
class Read:
    looks: Looks  # what the check saw of the disk


@dataclass(frozen=True)
class Verdicts:
    report: Report
    is_complete: bool  # every item has its verdict; suggestions may still follow


@dataclass(frozen=True)
class Scanned:
    scan: Scan
    file: str  # as the scan names it


@dataclass(frozen=True)
class Goals:
    by_item: Mapping[str, tuple[Goal, ...]]


@dataclass(frozen=True)
class Ended:
    is_done: bool  # if not, the job must be given again
    is_last: bool = False  # the process is ending
    fault: str | None = None


News = Read | Verdicts | Scanned | Goals
