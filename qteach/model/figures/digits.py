"""Numbers as a caption or an axis writes them."""

import math

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def power_of_ten(exponent: int) -> str:
    """Such as 10⁻⁵."""
    return "10" + str(exponent).translate(_RAISED)


def plain(value: float, digits: int = 10) -> str:
    """At most `digits` significant digits, and never as a program would write it, such as 2.5e+03."""
    if not math.isfinite(value):
        return "?"
    if value == 0 or 0.99e-4 <= abs(value) < 1e7:
        return f"{float(f'{value:.{digits}g}') + 0:.12f}".rstrip("0").rstrip(".")
    mantissa, exponent = f"{value:.{min(digits, 7) - 1}e}".split("e")
    power = power_of_ten(int(exponent))
    return power if float(mantissa) == 1 else f"{float(mantissa):.7g}×{power}"
