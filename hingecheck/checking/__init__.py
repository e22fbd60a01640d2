"""Holding one solver to the claims: what to run, what failed first, and why."""
