"""The names that a plug-in for `ppg-train score` needs. docs/suite.md explains them."""

from ppg_training.papers.suite.encoder import Encoder
from ppg_training.papers.suite.task import Clips, Task

__all__ = ["Clips", "Encoder", "Task"]
