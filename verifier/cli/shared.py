"""What the commands share. rich is imported only to draw, so that `--json` starts fast."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

import click

from report.model import InputError
from verifier.options import Options

if TYPE_CHECKING:
    from rich.console import RenderableType


def checking_options(command: Callable[..., int]) -> Callable[..., int]:
    """Adds the options that all commands on proofs share. Their names are the fields of `Options`."""
    for option in (
        running_options,
        click.option("--strict", is_flag=True, help="Make each step cite the named facts that it uses."),
        click.option("--allow-axioms", is_flag=True, help="Accept items that are conditional on axioms alone."),
    ):
        command = option(command)
    return command


def running_options(command: Callable[..., int]) -> Callable[..., int]:
    """Adds those of them that also bear on a scan."""
    for option in (
        click.option(
            "--time-limit",
            type=click.IntRange(1, 100_000),
            default=Options.time_limit,
            metavar="SECONDS",
            show_default=True,
            help="Processor time for one item, or one link of a document.",
        ),
        click.option(
            "--jobs",
            "-j",
            type=click.IntRange(1),
            default=Options.jobs,
            metavar="N",
            help="Worker processes; one for each core unless given.",
        ),
        click.option("--cache/--no-cache", default=True, help="Reuse results, or check what is named afresh."),
    ):
        command = option(command)
    return command


@contextmanager
def with_progress(options: Options) -> Iterator[Options]:
    """Yields the options with a progress bar attached.

    rich is loaded at the first news of progress, when this process has only to wait for the workers.
    """
    with ExitStack() as stack:

        @cache
        def bar() -> Callable[[int, int], None]:
            from report.terminal import progress_bar
            from report.text import console

            return stack.enter_context(progress_bar(console(stderr=True)))

        yield replace(options, progress=lambda done, total: bar()(done, total))


def print_blocks(blocks: Iterable[RenderableType], errors: Iterable[InputError]) -> None:
    from report import text

    text.print_blocks(text.console(), blocks)
    print_errors(errors)


def print_errors(errors: Iterable[InputError]) -> None:
    for error in errors:
        from report.failures import input_error
        from report.text import console

        console(stderr=True).print(input_error(error))
