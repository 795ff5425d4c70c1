"""One score for an encoder over many tasks, by the method of BenchECG."""
