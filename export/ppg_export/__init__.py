"""From a checkpoint to a bundle that `Stream` runs."""

import os

# Set before NNCF is imported: it sends usage data otherwise.
os.environ.setdefault("NNCF_CI", "1")
os.environ.setdefault("OPENVINO_TELEMETRY_OPTOUT", "1")
