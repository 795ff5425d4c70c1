"""Cells for CSV files that people will open in a spreadsheet."""

from typing import Any

_FORMULA_STARTS = "=", "+", "-", "@"


def as_text(cell: Any) -> Any:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS):
        return f"'{cell}"
    return cell
