"""How the shipped network is trained: its examples, its losses and distillation."""
