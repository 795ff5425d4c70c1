"""Readings as `ppg analyze` and `ppg live` show them: tables, lines, plots and the monitor."""
