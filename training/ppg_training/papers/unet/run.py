"""The whole reproduction: every variant with every seed, then the tables."""

from dataclasses import asdict
from itertools import product
from pathlib import Path

import ppg_command
from ppg_training.errors import DataError
from ppg_training.evaluation.results import Measure, Results, write
from ppg_training.models.unet import VARIANTS
from ppg_training.papers.unet import data, descriptions, report, scores
from ppg_training.papers.unet.training import Run, Settings


def run(folder: Path, out: Path, settings: Settings, split: str) -> None:
    if unknown := set(settings.variants) - set(VARIANTS):
        raise DataError(f"the variant {unknown.pop()!r} is not one of {', '.join(VARIANTS)}")
    validation, (scored, patients) = data.read(folder, "validation")[0], data.read(folder, split)
    trains = {twins: data.read(folder, "train", twins)[0] for twins in (False, True)}
    texts, measures = descriptions.encoded(settings.text_encoder), []
    for variant, seed in product(settings.variants, settings.seeds):
        each = Run(variant, seed, settings, out / f"{variant}-{seed}")
        train = trains[each.augmented]
        network = each.network(train)
        with ppg_command.progress_bar() as progress:
            task = progress.add_task(each.folder.name)
            for done, total in each.steps(network, train, validation, texts):
                progress.update(task, completed=done, total=total)
        values = scores.measure(network.eval(), scored)
        measures.append(Measure(variant, values, labels={"seed": str(seed)}))
        ppg_command.note(f"{each.folder.name} is trained.")

    text = (
        f"The {split} split: {len(scored.wave)} clips of {patients} patients. Each cell is the "
        f"mean ± standard deviation over {len(settings.seeds)} seeds, with the paper's test figure "
        f"in brackets. The text encoder is {settings.text_encoder}.\n\n{report.tables(measures)}"
    )
    write(
        Results("ppg-train unet", "vitaldb_clips", measures, asdict(settings)),
        out / f"{split}.json",
    )
    (out / f"{split}.md").write_text(text, "utf-8")
    print(text)
