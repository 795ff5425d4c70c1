from ppg_sdk.errors import PpgError
