"""The shipped network's arena in TFLite Micro."""

from ppg_export.formats.micro import arena_bytes
from ppg_sdk import bundle

if __name__ == "__main__":
    print(arena_bytes(bundle.read(None, "tflite")[1]))
