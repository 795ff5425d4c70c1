"""Gets the open datasets from their publishers."""
