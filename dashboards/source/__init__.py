"""The Grafana dashboards, built with Grafana's SDK. `python -m dashboards.source` writes the JSON files."""
