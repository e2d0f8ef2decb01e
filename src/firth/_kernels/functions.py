"""The functions that training needs, from operations that round alike on every CPU."""

import math

from firth._kernels.vectors import (
    Vector,
    absolute,
    biased_exponent,
    fma,
    if_less,
    low_bits_as_exponent,
)

LN_2, _ROOT_2 = 0.6931471805599453, math.sqrt(2)
_EXPONENT_BIAS = 127
# Adding this rounds a float to a whole number, and leaves that number's exponent in the low bits.
_ROUNDER = 1.5 * 2**23 + _EXPONENT_BIAS
# Below e^-20, squared gradients become denormal numbers, which are slow.
_LOWEST_POWER = -20.0


def exp(x: Vector) -> Vector:
    """e^x for -20 <= x < 88, and e^-20 below, to six digits."""
    twos = if_less(x, _LOWEST_POWER, _LOWEST_POWER, x) * (1 / LN_2)
    rounded = twos + _ROUNDER
    rest = twos - (rounded - _ROUNDER)
    series = fma(rest, 0.00133908865, 0.00966638334)
    for coefficient in (0.0555035706, 0.240223488, 0.693147188, 1.0):
        series = fma(rest, series, coefficient)
    return series * low_bits_as_exponent(rounded)


def _log_near_one(x: Vector) -> Vector:
    """ln x for x within a factor of root 2 from 1."""
    rest = x - 1
    series = fma(rest, -0.101343005, 0.162345723)
    for coefficient in (-0.17247088, 0.198985249, -0.249700632, 0.333351152, -0.500003632, 1.0):
        series = fma(rest, series, coefficient)
    return series * rest


def log(x: Vector) -> Vector:
    """ln x for positive x, to six digits."""
    twos = biased_exponent(x * _ROOT_2) - _EXPONENT_BIAS
    return fma(twos, LN_2, _log_near_one(x * low_bits_as_exponent(_ROUNDER - twos)))


def logistic(margin: Vector) -> tuple[Vector, Vector, Vector]:
    """-ln sigmoid(margin) as ln(a) + b, where 1 < a <= 2, and how fast it falls with the margin.

    So a sum of such losses takes one logarithm, of the product of its a's.
    """
    small = exp(0 - absolute(margin))
    factor = small + 1
    return factor, if_less(0, margin, 0, 0 - margin), if_less(0, margin, small, 1) / factor


def logistic_loss(margin: Vector) -> tuple[Vector, Vector]:
    factor, term, slope = logistic(margin)
    return _log_near_one(factor * (1 / _ROOT_2)) + LN_2 / 2 + term, slope
