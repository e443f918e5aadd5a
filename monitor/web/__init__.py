"""The HTTP interface: probes, metrics, the page and the API."""
