"""Queueing formulas. They take numbers or arrays, and K always counts those in service too."""

from .general import gm1, kingman, mg1
from .jackson import jackson
from .markov import erlang_a, erlang_b, erlang_c, mm1, mm1k, mmc, mmck
from .mva import mva
from .transient import transient

__all__ = [
    "erlang_a",
    "erlang_b",
    "erlang_c",
    "gm1",
    "jackson",
    "kingman",
    "mg1",
    "mm1",
    "mm1k",
    "mmc",
    "mmck",
    "mva",
    "transient",
]
