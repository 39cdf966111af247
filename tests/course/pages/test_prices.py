"""Prices in a Markdown cell stay text, and formulas stay formulas."""

import pytest
from playwright.sync_api import expect

from qteach.course.pages.prices import hide_prices, show_prices


@pytest.mark.parametrize(
    ("markdown", "prices"),
    [
        ("A visit costs $5 and a doctor $90", 1),
        ("From $5-$10, or $.50, where $x$ is", 3),
        ("5$ or 10$, and ($y$)", 2),
        ("**$5** for $2x$ people", 1),
        (r"$2 x$ and $3$, 2$\times$3, 10$^3$ and $ a + 1$ or $1 + b $.", 0),
        ("$$5 x$$ and $$6$$", 0),
        ("`$1 $2` and\n```\n$1 $2\n```\n", 0),
        (r"\$5 and \$90", 0),
    ],
)
def test_a_sign_is_set_apart_where_it_would_pair_up_wrongly(markdown, prices):
    shown = show_prices(hide_prices(markdown))
    assert shown.count("<span>$</span>") == prices and shown.replace("<span>$</span>", "$") == markdown


def test_on_a_served_page(page, serve, write_notebook, tmp_path):
    text = "A visit costs $5 and *a doctor* $90, if $x < 1$. [Fees](fees?low=$5&high=$9)\n\n<p>$1 or $2</p>"
    write_notebook(tmp_path / "index.ipynb", [("markdown", text)])
    page.goto(serve(tmp_path))
    expect(page.locator("mjx-container")).to_have_count(1)
    expect(page.locator(".qteach-prose")).to_contain_text("A visit costs $5 and a doctor $90, if")
    expect(page.get_by_role("link", name="Fees")).to_have_attribute("href", "fees?low=$5&high=$9")
    expect(page.get_by_text("$1 or $2")).to_be_visible()
