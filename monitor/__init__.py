"""Language adherence monitoring for speech recognition."""
