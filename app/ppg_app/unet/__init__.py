"""The U-Net's inputs. Its training prepares them with this same code."""
