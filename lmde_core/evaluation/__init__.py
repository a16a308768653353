"""From probability curves to scores, and how sessions are split for them."""
