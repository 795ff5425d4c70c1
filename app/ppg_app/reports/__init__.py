"""Printable reports on an archived recording. They need the `review` extra."""
