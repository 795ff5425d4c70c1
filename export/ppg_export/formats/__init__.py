"""Networks as files: ONNX, TFLite and C."""
