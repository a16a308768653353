"""The steps of a plan, each with its data beside its code.

The web process plans, and must not load numba, so steps import the solvers only when they run.
"""
