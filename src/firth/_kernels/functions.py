"""exp, log and the logistic loss of vectors, from operations that round alike on every CPU.

A system's maths library may differ from another's in the last bit. These use the usual method:
split off a power of two, which is a float's exponent, and fit a polynomial to the rest.
"""

import math

from firth._kernels.vectors import (
    Vector,
    absolute,
    biased_exponent,
    fma,
    if_less,
    low_bits_as_exponent,
)

LN_2 = 0.6931471805599453
_ROOT_2 = math.sqrt(2)
_EXPONENT_BIAS = 127
# Adding this rounds a float32 to a whole number n, and leaves n + 127 in the sum's lowest bits.
_ROUNDER = 1.5 * 2**23 + _EXPONENT_BIAS
# Below e^-20, squared gradients become denormal numbers, which are slow.
_LOWEST_POWER = -20.0

# Coefficients, from the highest power down.
_TWO_TO_THE_X = 0.00133908865, 0.00966638334, 0.0555035706, 0.240223488, 0.693147188, 1.0
_LOG_1P_OVER_X = (
    *(-0.101343005, 0.162345723, -0.17247088, 0.198985249),
    *(-0.249700632, 0.333351152, -0.500003632, 1.0),
)


def _polynomial(x: Vector, coefficients: tuple[float, ...]) -> Vector:
    """Evaluate a polynomial by Horner's rule."""
    result: Vector = coefficients[0]
    for coefficient in coefficients[1:]:
        result = fma(x, result, coefficient)
    return result


def exp(x: Vector) -> Vector:
    """Return e^x to six digits for -20 <= x < 88, and e^-20 below that."""
    power_of_two = if_less(x, _LOWEST_POWER, _LOWEST_POWER, x) * (1 / LN_2)
    rounded = power_of_two + _ROUNDER
    fraction = power_of_two - (rounded - _ROUNDER)  # From -0.5 to 0.5.
    return _polynomial(fraction, _TWO_TO_THE_X) * low_bits_as_exponent(rounded)


def _log_near_one(x: Vector) -> Vector:
    """Return ln x for x between 1 / sqrt(2) and sqrt(2)."""
    excess = x - 1
    return _polynomial(excess, _LOG_1P_OVER_X) * excess


def log(x: Vector) -> Vector:
    """Return ln x to six digits, for positive x."""
    exponent = biased_exponent(x * _ROOT_2) - _EXPONENT_BIAS
    near_one = x * low_bits_as_exponent(_ROUNDER - exponent)  # x / 2^exponent
    return fma(exponent, LN_2, _log_near_one(near_one))


def logistic(margin: Vector) -> tuple[Vector, Vector, Vector]:
    """Return the logistic loss in two parts, and its slope, as (factor, term, slope).

    The loss is -ln sigmoid(margin) = ln(factor) + term, where 1 < factor <= 2. So a sum of losses
    needs only one logarithm, of the product of their factors. The slope is sigmoid(-margin): how
    fast the loss falls as the margin grows.
    """
    decay = exp(0 - absolute(margin))
    factor = decay + 1
    term = if_less(0, margin, 0, 0 - margin)
    slope = if_less(0, margin, decay, 1) / factor
    return factor, term, slope


def logistic_loss(margin: Vector) -> tuple[Vector, Vector]:
    """Return the loss -ln sigmoid(margin), and its slope sigmoid(-margin)."""
    factor, term, slope = logistic(margin)
    return _log_near_one(factor * (1 / _ROOT_2)) + LN_2 / 2 + term, slope
