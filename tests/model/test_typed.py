import math

import pytest

from qteach.model.inputs.typed import parse_number


@pytest.mark.parametrize(
    "text",
    [
        "0.05",
        "0,05",
        "5 %",
        "5%",
        "1/20",
        " 1 / 20 ",
        "5e-2",
        "5E−2",
        ".05",
        ",05",
        "+0.05",
        "0,050",
        "0,5/10",
    ]
    + ["5\u00a0%", "5\u2009%", "5\u202f%", "０．０５", "５％", "٠٫٠٥"],
)
def test_one_twentieth_is_read_however_it_is_typed(text):
    assert parse_number(text) == 0.05


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("−3", -3),
        ("- 3", -3),
        ("5.", 5),
        ("1.000", 1),
        ("1,5", 1.5),
        ("1234,567", 1234.567),
        ("10\u202f000", 10_000),
        ("1 000 000,5", 1_000_000.5),
        ("0.7 %", 0.007),
        ("½", 0.5),
        ("∞", math.inf),
        ("Inf", math.inf),
        ("infinity", math.inf),
        ("−∞", -math.inf),
    ],
)
def test_other_numbers(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("1,000", "Type 1000 or 1[.]$"),
        ("12,340 %", "Type 12340 or 12.34"),
        ("1,000.5", "one decimal mark"),
        ("1.000.000", "one decimal mark"),
        ("1/0", "0 below the line"),
        ("1e999", "too large"),
        ("1/1e999", "too large"),
        ("1e300/1e-300", "too large"),
        ("10²", "plain digits"),
        ("1½", "plain digits"),
        ("9" * 5000, "too long"),
    ]
    + [
        (text, "Type a number")
        for text in ["", " ", "nan", "five", "%", "5%%", "1 2", "1 1/2", "1/2/3", "1_0", "3-4"]
    ],
)
def test_doubtful_text_is_refused_with_a_hint(text, hint):
    with pytest.raises(ValueError, match=hint):
        parse_number(text)
