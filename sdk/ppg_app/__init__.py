"""The `ppg` command."""
