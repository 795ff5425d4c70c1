"""Datasets, the student network, its training and its evaluation."""

from ppg_training import telemetry

telemetry.switch_off()
