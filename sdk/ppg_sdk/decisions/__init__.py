"""From what the front end and the network measure to what a reading says.

docs/decisions.md draws each state machine, and `thresholds` holds every number with its reason.
"""
