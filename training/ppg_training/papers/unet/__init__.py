"""The CLIP-initialised multi-task U-Net of Huh et al. (Sensors, 2026), and its baselines."""
