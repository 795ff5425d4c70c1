import re

import numpy as np


def test_the_table_has_a_measured_value_in_every_row(command):
    lines = command("bench", "run", "--target", "host").stdout.splitlines()
    assert "Signal: simulated" in lines
    rows = [line.split("|")[1:3] for line in lines if line.startswith("|")][2:]
    assert len(rows) == 10
    assert "NeuroKit2" in rows[0][0]
    assert all(float(re.search(r"[\d.]+", value)[0]) > 0 for _, value in rows)


def test_a_recording_that_is_too_short_is_refused(command, tmp_path):
    np.savetxt(tmp_path / "short.csv", np.sin(np.arange(500)))
    done = command("bench", "run", "--recording", tmp_path / "short.csv", "--rate", 100, status=2)
    assert "shorter than" in done.stderr
