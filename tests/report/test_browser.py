"""The pages as a browser shows them."""

import base64
import shutil

import pytest

from secim.report.page import write_report
from secim.report.reduct_page import write_reduct_page
from secim.text import printable
from tests.report import samples
from tests.report.browser import chromium
from tests.report.reduct_answers import answer_of

PAGES = ["awkward", "long_names", "wide", "reducts"]
A4_LESS_MARGINS = 672

# Text that reaches out of its figure, or that covers other text.
SPOILT_LABELS = """
[...document.querySelectorAll("svg")].flatMap(svg => {
    const frame = svg.getBoundingClientRect();
    const boxes = [...svg.querySelectorAll("text")].map(t => [t, t.getBoundingClientRect()]);
    const shared = (a, b, from, to) => Math.min(a[to], b[to]) - Math.max(a[from], b[from]);
    const covers = (a, b) => shared(a, b, "left", "right") > 5 && shared(a, b, "top", "bottom") > 5;
    const leaves = box => shared(box, frame, "left", "right") < box.width - 3
        || shared(box, frame, "top", "bottom") < box.height - 3;
    const clashes = box => boxes.some(([, other]) => other != box && covers(box, other));
    return boxes.filter(([, box]) => leaves(box) || clashes(box)).map(([t]) => t.textContent);
})
"""


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if executable is None:
        pytest.skip("put chromium on PATH to test the pages in a browser")
    with chromium(executable, tmp_path_factory.mktemp("profile")) as tab:
        yield tab


@pytest.fixture(scope="module")
def pages(tab, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    pages = {"reducts": folder / "reducts.html"}
    for name in PAGES[:-1]:
        write_report(samples.saved(folder / name, getattr(samples, name)(), samples.AWKWARD[:2]))
        pages[name] = folder / name / "report.html"
    columns = [*samples.AWKWARD, *samples.LONG, *map(str, range(5000))]
    answer = answer_of(
        target=columns[1],
        columns=columns,
        core=columns[:2],
        by_size={size: 10**size for size in range(5, 30)},
        by_column=dict.fromkeys(columns[:100], 10**28),
        complete=False,
    )
    write_reduct_page(pages["reducts"], answer, columns[0])
    return pages


@pytest.mark.parametrize("page", ["awkward", "reducts"])
def test_names_stay_text_and_nothing_is_run_or_fetched(tab, pages, page):
    tab.open(pages[page])
    assert tab.evaluate("window.ran") is None
    assert tab.texts("script, img, image, link, iframe, object") == []
    requests = [each["request"]["url"] for each in tab.seen("Network.requestWillBeSent")]
    assert requests == [pages[page].as_uri()]
    names = set(map(printable, samples.AWKWARD))
    assert names <= set(tab.texts("th bdi"))
    assert {"[red]", "$x^$", "_a | b", r"\input{x}", "顧客の年齢"} <= set(tab.texts("svg text"))
    assert samples.AWKWARD[0] in tab.evaluate("document.title")


def test_a_legend_keeps_names_that_matplotlib_would_interpret(tab, pages):
    assert {"_a | b", "$x^$"} <= set(tab.open(pages["awkward"]).texts("#sizes svg text"))


def test_the_sections_come_in_order(tab, pages):
    tab.open(pages["awkward"])
    sections = tab.evaluate('[...document.querySelectorAll("section")].map(s => s.id).join(" ")')
    assert sections == "verdict scores claims sizes columns details paths checks notes repeat"


def test_optimistic_figures_are_only_in_marked_tables(tab, pages):
    tab.open(pages["awkward"])
    for figure in ["0.9099", "0.9199", "0.9299", "0.9399"]:
        assert figure in tab.texts(".optimistic td")
    assert all("do not report" in title for title in tab.texts(".optimistic h3"))
    tab.evaluate('document.querySelectorAll(".optimistic").forEach(each => each.remove())')
    assert not any(f"0.9{digit}99" in tab.texts("body")[0] for digit in range(4))


@pytest.mark.parametrize("width", [320, 760, 1280])
@pytest.mark.parametrize("page", PAGES)
def test_the_page_never_scrolls_sideways(tab, pages, page, width):
    tab.open(pages[page], width)
    assert tab.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("page", PAGES)
def test_labels_fit_their_figures(tab, pages, page):
    assert tab.open(pages[page]).evaluate(SPOILT_LABELS) == []


def test_figures_are_legible_on_a_phone(tab, pages):
    tab.open(pages["wide"], 375)
    sizes = tab.evaluate(
        '[...document.querySelectorAll("svg text")]'
        ".map(t => parseFloat(getComputedStyle(t).fontSize) * t.ownerSVGElement.getScreenCTM().a)"
    )
    assert min(sizes) >= 10


def test_on_a_phone_a_scrolled_table_covers_no_digit(tab, pages):
    tab.open(pages["wide"], 375)
    covered = """(() => {
        const box = document.querySelector("#scores .scroll");
        box.scrollLeft = 170;
        const edge = box.getBoundingClientRect().left + 1;
        const name = box.querySelector("tbody th").getBoundingClientRect().right - 1;
        return [box.scrollLeft > 0, [...box.querySelectorAll("td")].filter(cell => {
            const {left, right} = cell.getBoundingClientRect();
            return left < Math.max(edge, name) - 2 && right > edge + 2;
        }).length];
    })()"""
    assert tab.evaluate(covered) == [True, 0]


def test_figures_share_no_ids(tab, pages):
    ids = tab.open(pages["awkward"]).evaluate(
        '[...document.querySelectorAll("[id]")].map(e => e.id)'
    )
    assert len(ids) == len(set(ids))


@pytest.mark.parametrize("page", PAGES)
def test_print_cuts_nothing_off(tab, pages, page):
    tab.open(pages[page], A4_LESS_MARGINS, "print")
    assert tab.evaluate("document.documentElement.scrollWidth") <= A4_LESS_MARGINS
    hidden = (
        '[...document.querySelectorAll("pre")].filter(e => e.scrollHeight > e.clientHeight + 1)'
    )
    assert tab.evaluate(hidden + ".length") == 0


def test_a_large_result_prints_on_a_few_pages(tab, pages):
    document = base64.b64decode(tab.open(pages["wide"]).call("Page.printToPDF")["data"])
    assert 2 <= document.count(b"/Type /Page\n") <= 8
