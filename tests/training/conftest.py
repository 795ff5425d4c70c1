import csv

import numpy as np
import pytest

from ppg_signals.simulator import simulate
from signals import write_wfdb

RHYTHMS = ["SR", "AF", "STACH", "AF", "1AVB", "OTHER"]


@pytest.fixture(scope="session")
def make_tree():
    """A folder in the layout of MIMIC-III-Ext-PPG, with simulated segments."""

    def make(folder, patients=20, change=lambda rows: None):
        rows = []
        for patient, (place, rhythm) in (
            (p, each) for p in range(patients) for each in enumerate(RHYTHMS)
        ):
            bpm, name = 60 + 2 * patient + 50 * (rhythm == "STACH"), f"3000060_0002_0_{place}"
            home = folder / "p04" / f"p04{patient:04}"
            home.mkdir(parents=True, exist_ok=True)
            pulse = simulate(
                "af" if rhythm == "AF" else "sinus", 30, 125, heart_rate_bpm=bpm, seed=place
            )
            mmhg = 60 + place + (40 + patient) * (pulse - pulse.min()) / np.ptp(pulse)
            channels = {"II": -pulse, "PLETH": pulse, "ABP": mmhg}
            write_wfdb(home / name, 125, channels, ["mV", "NU", "mmHg"])
            rows.append({
                "signal_file_name": name,
                "folder_path": (home / name).relative_to(folder),
                "subject_id": patient,
                "event_rhythm": rhythm,
                "strat_fold": patient % 10,
                "gender": "F" if patient else "M",
                "ethnicity": "WHITE - RUSSIAN",
                "age": 30 + 40 * (patient % 2),
                "weight": 70,
                "height": 170,
                "median_30s_hr": bpm,
                "median_30s_rr": "",
                "median_30s_sbp": 100 + patient,
                "median_30s_dbp": 60 + place,
                "vector_10s_pleth_sqi": "[np.float64(1.0), nan, 1]",
            })  # fmt: skip
        change(rows)
        with (folder / "metadata.csv").open("w", newline="") as file:
            table = csv.DictWriter(file, rows[0])
            table.writeheader()
            table.writerows(rows)
        return folder

    return make
