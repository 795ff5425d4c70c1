"""The parts of a bundle's manifest that are fitted on recordings."""
