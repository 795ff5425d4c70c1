"""What every training shares: the loop, config files and checkpoints."""
