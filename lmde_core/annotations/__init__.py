"""From files to tiers and sessions."""
