"""The larger of the shipped networks' arenas in TFLite Micro."""

from ppg_export.formats.micro import arena_bytes
from ppg_sdk import bundle

if __name__ == "__main__":
    print(max(map(arena_bytes, bundle.read(None, "tflite").networks)))
