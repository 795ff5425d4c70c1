"""The `ppg` command line. Each command has a file of its own."""

import ppg_command
from ppg_app.cli import analyze, live, report, review, simulate

app = ppg_command.new_app("Vital signs from a photoplethysmogram (PPG).")
app.command()(analyze.analyze)
app.command()(analyze.demo)
app.command()(live.live)
app.command()(simulate.simulate)
app.command()(review.review)
app.command()(report.report)


def main() -> None:
    ppg_command.run(app)
