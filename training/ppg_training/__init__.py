"""Datasets, the student network, its training and its evaluation."""
