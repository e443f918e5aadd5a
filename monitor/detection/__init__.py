"""Pure: counts to evidence, and evidence to alert states."""
