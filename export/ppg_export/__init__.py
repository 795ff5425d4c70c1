"""From a checkpoint to a bundle that `Stream` runs."""

from ppg_training import telemetry

telemetry.switch_off()
