"""Pure: the bytes of events and settings, in whatever shape a team sends them, to columns."""
