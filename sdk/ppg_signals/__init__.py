"""Recordings in: file readers and the simulator."""
