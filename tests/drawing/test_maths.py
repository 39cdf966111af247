"""Which dollar signs make a formula."""

import pytest

import qteach as qt
from qteach.drawing.maths import as_html, pieces, typeset

PRICES = ["$5 or $10", "$5-$10", "$5, $10 or $20.", "5$/h or 10$/h", "$ 5 or $ 10", "US$5/AU$ 7", "$$ or $$$"]
PRICES += ["cost ($) and gain ($)", "$5 an hour ($/h)", "in US$, not A$.", "$.50 or $.75", "$", "$$ $$"]


@pytest.mark.parametrize("text", PRICES)
def test_a_price_stays_text(text):
    assert typeset(text) == {}


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("Is $W_q$ long?", ["Is ", " long?"]),
        ("Is $ W_q $ long?", ["Is ", " long?"]),
        ("$5 or $10, and $W_q$", ["$5 or $10, and ", ""]),
        (r"$W_q$ at \$5", ["", " at $5"]),
        ("So $$W_q$$.", ["So ", "."]),
        ("$W_q$ and $W_q$", ["", " and ", ""]),
    ],
)
def test_a_formula_is_found_among_prices(text, plain):
    assert pieces(text)[::2] == plain
    assert as_html(text).count("<msub><mi>W</mi><mi>q</mi></msub>") == len(plain) - 1


def test_markup_stays_text_in_and_around_a_formula():
    markup = as_html(r"<b>$\text{<script>} \href{javascript:go()}{\lambda}$")
    assert "<b>" not in markup and "<script" not in markup and "javascript" not in markup
    assert "<mi>λ</mi>" in markup


def test_a_percent_sign_hides_nothing():
    assert pieces("$80% + x$") == pieces(r"$80\% + x$") and "<mi>x</mi>" in as_html("$80% + x$")


def test_faulty_latex_is_said_and_stops_no_lesson():
    with pytest.warns(UserWarning, match=r"x\^.* stays text"):
        assert "maths" not in qt.Question("What is $x^$?", answer=1)._prompt
    with pytest.warns(UserWarning, match="unknown command .lamda"):
        pieces(r"$\lamda$")


def test_a_prompt_holds_no_formula_of_the_feedback():
    question = qt.Question("$a$?", {"$b$": "$c$", "No": "$d$"}, answer="$b$", explain="$e$")
    assert list(question._prompt["maths"]) == ["$a$?", "$b$"]
