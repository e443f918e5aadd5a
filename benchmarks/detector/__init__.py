"""The detector on simulated traffic, beside its peers. docs/detector.md gives the results."""
