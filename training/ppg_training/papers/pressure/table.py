"""Windows as the arrays that scikit-learn takes, and the demographic groups among them."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from ppg_signals.arrays import Flags
from ppg_training.papers.pressure.windows import Window

_AGE_BANDS = "18-25", "26-35", "36-45", "46-55", "56-65", "66-89"


class Table:
    def __init__(self, windows: Sequence[Window]) -> None:
        self.names = list(dict.fromkeys(name for window in windows for name in window.features))
        self.features = np.array([[w.features.get(n, np.nan) for n in self.names] for w in windows])
        self.pressures_mmhg = np.array([window.pressures_mmhg for window in windows])
        self.quality = np.array([window.quality for window in windows])
        subjects, ages, sexes, races = map(np.array, zip(*(w.person for w in windows), strict=True))
        self.subjects = subjects
        self.traits = {
            "Age": np.array(_AGE_BANDS)[np.digitize(ages, [26, 36, 46, 56, 66])],
            "Sex": sexes,
            "Race": races,
        }
        self.strata = np.array([" ".join(each) for each in zip(*self.traits.values(), strict=True)])

    def subgroups(self, rows: Flags) -> dict[str, dict[str, Flags]]:
        """Within those rows: by each recorded trait, and by each of their intersections."""
        recorded = [name for name, values in self.traits.items() if (values != "").any()]
        found = {}
        for names in (each for n in (1, 2, 3) for each in combinations(recorded, n)):
            traits = zip(*(self.traits[name][rows] for name in names), strict=True)
            groups = np.array([" ".join(each) if all(each) else "" for each in traits])
            found[" and ".join(names)] = {str(g): groups == g for g in np.unique(groups) if g}
        return found
