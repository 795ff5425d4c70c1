"""From what the front end and the network measure to what a reading says."""
