"""How good a model is, and how results are printed and stored.

docs/results.md gives each protocol in words.
"""
