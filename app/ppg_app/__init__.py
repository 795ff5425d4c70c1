"""The `ppg` command, and all that lies behind it."""
