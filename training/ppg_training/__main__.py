"""`python -m ppg_training`, which is what `torchrun` starts."""

from ppg_training.cli import main

main()
