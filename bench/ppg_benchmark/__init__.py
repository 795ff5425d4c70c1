"""`bench`: latency, memory and size, for each target, beside peers."""

from ppg_training import telemetry

telemetry.switch_off()
