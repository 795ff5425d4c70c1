"""`bench`: latency, memory and size, beside a peer."""
