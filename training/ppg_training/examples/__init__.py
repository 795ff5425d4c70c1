"""Training examples: a scene, seen through a random sensor and the C core, with its labels."""
