"""From tiers to events, and from events to frames."""
