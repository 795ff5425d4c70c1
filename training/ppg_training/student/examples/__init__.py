"""Training examples: a clean segment, put through a random sensor and the C core, with labels."""
