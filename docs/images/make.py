"""Draws the README's pictures from real runs. It needs `pip install ".[browser]"`, and Chromium on the PATH."""

import shutil
import sys
from io import StringIO
from pathlib import Path

from playwright.sync_api import Page, sync_playwright
from rich.console import Console
from rich.terminal_theme import MONOKAI

from report import pages, terminal
from report.model import Report
from report.text import print_blocks
from verifier import api
from verifier.options import Options

HERE = Path(__file__).resolve().parent
AFRESH = Options(cache=False)
WIDTH = 1000
TERMINAL = """<body style="margin: 0"><pre style="background: {background}; color: {foreground}; display: inline-block;
font: 14px/1.35 monospace; margin: 0; padding: 16px">{code}</pre>"""


def draw_terminal(page: Page, report: Report) -> None:
    console = Console(file=StringIO(), width=80, record=True, force_terminal=True)
    print_blocks(console, terminal.render(report))
    page.set_content(console.export_html(theme=MONOKAI, code_format=TERMINAL, inline_styles=True))
    page.locator("pre").screenshot(path=HERE / "terminal.png")


def draw_page(page: Page, html: str) -> None:
    page.set_content(html)
    page.screenshot(path=HERE / "summary.png")
    page.get_by_role("link", name="Theorem 1", exact=True).click()
    for fold in ("The setting", "What it rests on"):
        page.locator("#theorem_1 summary", has_text=fold).click()
    page.mouse.move(0, 0)
    page.set_viewport_size({"width": WIDTH, "height": 1400})  # so that the bar at the top covers none of it
    page.locator("#theorem_1 .result").screenshot(path=HERE / "page.png")


def main() -> None:
    chromium = shutil.which("chromium") or sys.exit("chromium is not on the PATH")
    report = api.check("theorem_1", "corollary_1", "theorem_1_as_printed", options=AFRESH)
    document = api.document("futility")
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page(viewport={"width": WIDTH, "height": 697})
        draw_terminal(page, report)
        draw_page(page, pages.to_html(document))


if __name__ == "__main__":
    main()
