"""Checks on what callers pass in. Each runs before anything changes."""

import math
from decimal import Decimal
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from ppg_sdk.errors import PpgError, SampleError, SettingError


def number_between(
    name: str, value: object, low: float, high: float, error: type[PpgError] = SettingError
) -> float:
    if isinstance(value, bool) or not isinstance(value, Real | Decimal):
        raise error(f"{name} must be a number, not {value!r}")
    if value != value or not low <= value <= high:  # type: ignore[operator]
        raise error(f"{name} must be from {low:,} to {high:,}, not {value}")
    return float(value)


def one_of(name: str, value: object, *choices: str) -> str:
    if not isinstance(value, str) or value not in choices:
        raise SettingError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return value


def as_curve(curve: object) -> tuple[float, float, float]:
    """The three numbers of an SpO2 curve, which must fall through 90% somewhere."""
    if not isinstance(curve, tuple | list | np.ndarray) or len(curve) != 3:
        raise SettingError(f"spo2_curve must be a, b and c of a R^2 + b R + c, not {curve!r}")
    a, b, c = (number_between("each number of spo2_curve", each, -1000, 1000) for each in curve)
    percents = np.polyval([a, b, c], np.linspace(0.05, 3, 60))
    if not np.any((percents[:-1] >= 90) & (percents[1:] < 90)):
        raise SettingError(
            f"spo2_curve ({a:g}, {b:g}, {c:g}) never falls through 90% as the ratio R rises: "
            "give a, b and c of a R^2 + b R + c, in that order and in percent"
        )
    return a, b, c


def _as_float(sample: object) -> float:
    if sample is None:
        return math.nan
    if not isinstance(sample, Real | Decimal):
        raise SampleError(f"samples must be numbers, not {type(sample).__name__}")
    try:
        return float(sample)
    except OverflowError:
        return math.inf


def as_samples(samples: object) -> NDArray[np.float64]:
    """A flat, contiguous array. Masked values, and None in a sequence, become NaN."""
    if type(samples) is np.ndarray and samples.ndim == 1 and samples.dtype.kind in "fiu":
        return np.ascontiguousarray(samples, np.float64)
    if samples is None or isinstance(samples, bytearray):
        raise SampleError(f"samples must be numbers, not {type(samples).__name__}")
    try:
        array = np.asarray(samples)
    except (ValueError, TypeError) as error:
        raise SampleError(f"samples must be one flat run of numbers: {error}") from error
    if array.ndim > 1:
        raise SampleError(f"samples must be one channel in a 1-D array, not shape {array.shape}")
    if array.dtype.kind == "O":
        return np.array([_as_float(sample) for sample in array.flat], np.float64)
    if array.dtype.kind not in "fiu":
        kind = "text" if array.dtype.kind in "UST" else array.dtype.name
        raise SampleError(f"samples must be numbers, not {kind}")
    if array is not samples and isinstance(samples, np.ndarray) and hasattr(samples, "mask"):
        array = np.where(samples.mask, np.nan, array)
    return np.ascontiguousarray(array, np.float64)


def as_red(samples: object, count: int) -> NDArray[np.float64]:
    try:
        array = as_samples(samples)
    except SampleError as error:
        raise SampleError(f"red {error}") from error
    if len(array) != count:
        raise SampleError(f"red must be as long as the samples: {count}, not {len(array)}")
    return array


def as_acceleration(rows: object, count: int) -> NDArray[np.float64]:
    """A row of three for each of `count` samples. A single sample's row need not be nested."""
    try:
        array = np.asanyarray(rows)
        values = as_samples(np.ravel(array))
    except (ValueError, TypeError) as error:
        raise SampleError(f"acceleration_g must be rows of three numbers: {error}") from error
    if array.shape != (count, 3) and not (count <= 1 and array.shape == (3 * count,)):
        raise SampleError(
            f"acceleration_g must have a row of three for each sample: "
            f"shape ({count}, 3), not {array.shape}"
        )
    return values.reshape(count, 3)
