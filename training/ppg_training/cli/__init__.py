"""The `ppg-train` command line. Heavy libraries are imported by the commands that need them."""

import ppg_command
from ppg_training.cli import data, evaluation, papers, training

app = ppg_command.new_app("Get the recordings, train the student, and measure models.")
for command in (
    training.student,
    training.teacher,
    training.distil,
    training.tracker,
    training.cross_validate,
    evaluation.evaluate,
    evaluation.compare,
    papers.benchmark,
    papers.score,
    papers.pressure,
    papers.unet,
):
    app.command()(command)

data_app = ppg_command.new_app("The public recordings.")
data_app.command()(data.fetch)
app.add_typer(data_app, name="data")


def main() -> None:
    ppg_command.run(app)
