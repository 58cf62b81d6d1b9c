"""Prints an unchanged library's report as it was last drawn, since drawing it takes longer than all the rest."""

from collections.abc import Callable, Sequence

from report.model import Report
from verifier.options import Options
from verifier.runtime import cache, library_files


def replayed(targets: Sequence[str], options: Options, check: Callable[[], int]) -> int:
    """The exit status. `check` checks the targets and prints the report, and is called only if that is needed."""
    report_key = library_files.report_key(targets, options)
    if report_key is None:
        return check()
    from report.text import console, print_blocks

    output = console()
    terminal = output.width, output.color_system, output.no_color, output.encoding, cache.installation("rich")
    key = cache.key_of("drawn", report_key, terminal)
    if options.cache and (known := cache.load(key, tuple[str, int])):
        output.file.write(known[0])
        return known[1]
    status = check()
    if report := cache.load(report_key, Report):  # there is one only if every check finished
        from report.terminal import render

        with output.capture() as drawing:
            print_blocks(output, render(report))
        cache.store(key, (drawing.get(), report.exit_code))
    return status
