"""Holding one solver to the claims. `pipeline` has the steps, and each step has a module."""
