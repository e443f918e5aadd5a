"""Pure: the history of alerts, and what to tell whom about them."""
