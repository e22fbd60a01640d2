"""Verdicts on data of real size, where bounds on rounding stand in for rationals."""
