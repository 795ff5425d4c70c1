"""Blood pressure from hand-made pulse features, as a published study estimates it."""
