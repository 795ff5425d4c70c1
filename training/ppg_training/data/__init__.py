"""The recordings and their labels: datasets, fetching, references and screening."""
