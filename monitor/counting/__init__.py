"""Pure: events and settings to counts and votes."""
