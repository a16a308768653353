"""The dashboard. It queues work by name, and never trains or imports numba."""
