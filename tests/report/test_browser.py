"""The page in Chromium, used as a reader would use it."""

from collections.abc import Iterator
from io import BytesIO

import pytest
from playwright.sync_api import Browser, Page, expect, sync_playwright
from pypdf import PdfReader

from report import pages
from report.document import Document
from verifier import api

LONG_SUM = " + ".join(f"{n} * weight(x + {n})" for n in range(1, 13))
STEPS = "\n".join(f"have x^2 + {n} > 0" for n in range(1, 41))
MARKOV = "Pr[s ~ D](X(s) >= 1) <= E[s ~ D](X(s))"
CHAIN = "\n".join(f"lemma link_{n} within tail shows {MARKOV} by link_{n - 1}" for n in range(2, 12))
SOURCE = f"""
import concentration.markov
paper bias "Montañez, On Bias"
  claim "Theorem 10" by tenth
  claim "Theorem 1" by long_proof
    provided "q > 0" by as_printed
  claim "No-Free-Lunch theorem" by link_11
  claim "Hoeffding's lemma" by wide
  claim "Section 7" "Kolmogorov complexity is invariant" unchecked "the language has no machines"

define weight(x: Real) = x^2 "How heavy a point is."
setting tail given S: Type, D: Dist(S), X: S -> Real assume forall s in S: X(s) >= 0 assume integrable[s ~ D](X(s))
lemma link_1 within tail shows {MARKOV} by markov(t = 1)
{CHAIN}
lemma tenth "A remark on Theorem 1" source "Montañez, On Bias: Theorem 10" given x: Real shows exp(x) > 0
theorem long_proof "A long proof" source "Montañez, On Bias: Theorem 1"
  given x: Real "any point", q: Real
  assume q > 0
  shows weight(x) / q >= 0
proof
  {STEPS}
  have nested: x^2 + 50 > 0 proof have x^2 + 11 > 0 by link_11 qed
  have exp(x) > 0 by tenth
  {STEPS}
qed
theorem wide given x: Real
  shows exp({LONG_SUM}) > 0 and (weight(x) + weight(x + 1) + weight(x + 2) + weight(x + 3) + weight(x + 4)) / 7 >= 0
erratum as_printed of long_proof given x, q: Real assume q >= 0 shows ({LONG_SUM}) + weight(x) / q >= 0
theorem mistaken given x: Real shows x^2 >= 0 proof have 1 < 2 proof have x > 0 qed qed
"""
CUT_OFF = """() => [...document.querySelectorAll("header > *, .view :is(math, .node, .badge, .reading, code, a)")]
  .filter((each) => each.checkVisibility())
  .filter((each) => {
    const [inner, outer] = [each, each.closest(".result") ?? document.body].map((one) => one.getBoundingClientRect());
    return inner.left < outer.left - 1 || inner.left + Math.max(inner.width, each.scrollWidth) > outer.right + 1;
  })
  .map((each) => each.textContent)"""


@pytest.fixture(scope="module")
def browser(program) -> Iterator[Browser]:
    chromium = program("chromium")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def document(tmp_path_factory: pytest.TempPathFactory) -> Document:
    path = tmp_path_factory.mktemp("proofs") / "bias.proof"
    path.write_text(SOURCE, encoding="utf-8")
    made = api.document(path)
    assert not made.report.errors
    return made


@pytest.fixture(scope="module")
def address(document: Document, tmp_path_factory: pytest.TempPathFactory) -> str:
    path = tmp_path_factory.mktemp("page") / "page.html"
    path.write_text(pages.to_html(document), encoding="utf-8")
    return path.as_uri()


@pytest.fixture
def page(browser: Browser, address: str) -> Iterator[Page]:
    opened, errors = browser.new_page(viewport={"width": 1280, "height": 700}), []
    opened.on("pageerror", lambda error: errors.append(error))
    opened.goto(address)
    yield opened
    opened.close()
    assert errors == []


def visit(page: Page, anchor: str) -> None:
    page.evaluate("(anchor) => (location.hash = anchor)", anchor)
    expect(page.locator(f'[id="{anchor}"]')).to_be_visible()


def height_of(page: Page, selector: str) -> float:
    expect(page.locator(selector)).to_be_visible()
    return page.locator(selector).bounding_box()["y"]


def test_the_summary_leads_with_failures_and_its_rows_are_links(page: Page) -> None:
    expect(page.locator("#summary h2").first).to_contain_text("to mend")
    page.locator(".failures li", has_text="mistaken").get_by_text("the step is false").click()
    expect(page.locator(".marked .reading")).to_have_text("0 > 0 (false)")
    expect(page.locator(".marked")).to_be_in_viewport()
    visit(page, "source-bias")
    page.get_by_role("link", name="Theorem 1", exact=True).click()
    page.locator(".role:visible").get_by_text("as_printed").click()
    page.locator(".repair:visible").get_by_text("long_proof").click()
    assert page.url.endswith("#long_proof")


@pytest.mark.parametrize("cited", ["tenth", "link_11"])
def test_back_returns_to_the_line_that_was_left(page: Page, cited: str) -> None:
    visit(page, "long_proof")
    page.locator("#long_proof .steps > summary").click()
    link = f"#long_proof .by a[href='#{cited}']"
    page.locator(link).scroll_into_view_if_needed()
    left_at = height_of(page, link)
    page.click(link)
    expect(page.locator(f"#{cited} h2")).to_be_in_viewport()
    page.select_option("#depth-menu", label="Statements")
    page.go_back()
    assert height_of(page, link) == left_at
    expect(page.locator("#depth-menu option:checked")).to_have_text("Outlines")
    page.go_forward()
    expect(page.locator("#depth-menu option:checked")).to_have_text("Statements")
    expect(page.locator(f"#{cited} .proof .line")).to_be_hidden()


def test_the_controls_match_the_page_after_leaving_it(page: Page) -> None:
    visit(page, "long_proof")
    page.select_option("#theme-menu", label="Dark")
    page.select_option("#depth-menu", label="Checker's work")
    page.goto("about:blank")
    page.go_back()
    expect(page.locator("#depth-menu option:checked")).to_have_text("Checker's work")
    expect(page.locator("#long_proof .steps .checker dl").first).to_be_visible()
    expect(page.locator("#theme-menu")).to_have_value("dark")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_a_name_leads_to_its_definition(page: Page) -> None:
    visit(page, "long_proof")
    page.locator("#long_proof .shows mrow[href]", has_text="x").click()
    expect(page.locator(".marked")).to_contain_text("any point")
    page.locator("#long_proof .shows mrow[href]", has_text="weight").click()
    expect(page.locator("#definitions .marked")).to_contain_text("How heavy a point is.")


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("Theorem 1", "long_proof"),
        ("montanez theorem 1", "long_proof"),
        ("No-Free-Lunch", "link_11"),
        ("no free lunch", "link_11"),
        ("Hoeffding’s", "wide"),
        ("Montanez", "source-bias"),
        ("kolmog", "source-bias/section-7"),
        ("link_1", "link_1"),
    ],
)
def test_search_opens_at_the_best_hit(page: Page, query: str, best: str) -> None:
    page.keyboard.press("/")
    page.keyboard.type(query)
    expect(page.locator("#search-hits a").first).to_be_in_viewport()
    page.keyboard.press("Enter")
    assert page.url.endswith(f"#{best}")
    expect(page.locator(f'[id="{best}"]')).to_be_in_viewport()


def test_search_gives_the_place_back(page: Page) -> None:
    visit(page, "long_proof/nested")
    line = '[id="long_proof/nested"]'
    left_at = height_of(page, line)
    page.fill("#search-box", "no such words")
    expect(page.get_by_role("status")).to_have_text("Nothing found.")
    page.keyboard.press("Escape")
    assert height_of(page, line) == left_at
    page.fill("#search-box", "hoeffding")
    page.keyboard.press("Enter")
    expect(page.locator("#search-box")).to_have_value("")
    page.go_back()
    expect(page.locator("#search-box")).to_have_value("hoeffding")
    page.fill("#search-box", "")
    assert height_of(page, line) == left_at


def test_the_graph_goes_down_to_the_axioms(page: Page, document: Document) -> None:
    visit(page, "link_11")
    names = page.locator("#link_11 .node").all_inner_texts()
    assert sorted(names) == sorted(["link_11", *document.report["link_11"].rests_on])
    assert {"link_1", "markov", "mean_monotone"} <= set(names)
    expect(page.locator("#link_11 .legend")).to_contain_text("axiom")
    page.locator("#link_11 .node", has_text="link_5").hover()
    expect(page.locator("#link_11 .node.lit").first).to_have_text("link_4")


def test_nothing_is_cut_off_on_a_phone(page: Page) -> None:
    page.set_viewport_size({"width": 390, "height": 700})
    page.select_option("#depth-menu", label="Checker's work")
    for anchor in ("summary", "source-bias", "wide", "as_printed", "mistaken", "trust", "long_proof/nested"):
        visit(page, anchor)
        assert page.evaluate(CUT_OFF) == [], anchor
        assert page.evaluate("document.documentElement.scrollWidth") == 390, anchor
        expect(page.locator("#search-box")).to_be_in_viewport(ratio=1)


def test_printing_gives_the_whole_report(page: Page) -> None:
    printed = "".join(sheet.extract_text() for sheet in PdfReader(BytesIO(page.pdf(format="A4"))).pages)
    for part in ("Kolmogorov", "How heavy a point is", "Repaired by", "by link_11", "exp_positive", "The trusted base"):
        assert "".join(part.split()) in "".join(printed.split())
    expect(page.locator(".view:visible")).to_have_count(1)


def test_nothing_is_cut_off_on_paper(page: Page) -> None:
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 687, "height": 1000})  # A4, less the margins
    expect(page.locator("#exp_positive math").first).to_be_visible()
    assert page.evaluate(CUT_OFF) == []


def test_a_view_costs_nothing_until_it_is_opened(page: Page) -> None:
    assert page.locator("math").count() == 0
    visit(page, "wide")
    assert page.locator("math").count() == page.locator("#wide math").count() > 0


def test_the_page_can_be_read_without_its_script(browser: Browser, address: str) -> None:
    page = browser.new_page(java_script_enabled=False)
    page.goto(address)
    expect(page.locator("#wide math").first).to_be_visible()
    page.close()
