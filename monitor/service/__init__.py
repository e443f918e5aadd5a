"""The loops that join the pure packages to the adapters."""
