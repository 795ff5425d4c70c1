"""How the rate tracker is trained: its examples and its loss."""
