"""The U-Net as the app runs it, and its inputs, which training prepares with this same code."""
