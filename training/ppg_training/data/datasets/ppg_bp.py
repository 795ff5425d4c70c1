"""PPG-BP: 2.1 s segments with a cuff pressure (Liang et al., 2018). Too short for a stream."""

from pathlib import Path

import numpy as np
import openpyxl

from ppg_training.data.datasets.recording import Recording

_RATE_HZ = 1000.0


def read_all(folder: Path) -> list[Recording]:
    """Every segment, named `subject_repeat`."""
    sheet = openpyxl.load_workbook(folder / "PPG-BP dataset.xlsx").worksheets[0]
    _title, header, *rows = sheet.iter_rows(values_only=True)
    subject, systolic, diastolic, age, sex = (
        next(i for i, name in enumerate(header) if str(name).lower().startswith(start))
        for start in ("subject", "systolic", "diastolic", "age", "sex")
    )
    return [
        Recording(
            file.stem,
            np.array(file.read_text().split(), float),
            _RATE_HZ,
            cuff_mmhg=(float(row[systolic]), float(row[diastolic])),
            age_years=float(row[age]),
            sex=str(row[sex])[:1].upper(),
        )
        for row in rows
        for file in sorted(folder.glob(f"0_subject/{row[subject]}_*.txt"))
    ]
