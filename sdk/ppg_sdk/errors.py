"""Everything the SDK raises on purpose. After any of these, a stream is as it was before."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class PpgError(Exception):
    """The base of every error here. The message names the cause."""


class SettingError(PpgError, ValueError):
    """An argument such as the sample rate is not one that the SDK can work with."""


class SampleError(PpgError, ValueError, TypeError):
    """What was pushed is not a number or a flat run of numbers, or has an unfit channel."""


class BundleError(PpgError):
    """A model bundle is missing, damaged, or made for another version."""


class MissingDependencyError(PpgError, ImportError):
    """Something that was asked for needs a package that is not installed."""


class CalibrationError(PpgError, ValueError):
    """A cuff reading was refused. Any earlier calibration still stands."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import inside the block into an error that says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        # The interpreter is named, so that pip finds this very install and only adds the extra.
        python = shlex.quote(sys.executable or "python")
        raise MissingDependencyError(
            f"{purpose} needs {error.name}, from the '{extra}' extra: "
            f"run {python} -m pip install 'ppg-sdk[{extra}]'"
        ) from error
