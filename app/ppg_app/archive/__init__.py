"""Patients and their analysed recordings, in one SQLite file."""
