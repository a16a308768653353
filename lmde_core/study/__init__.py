"""An experiment: its spec, the plan of steps that it expands into, and its results."""
