"""A class of submissions: who sent what, the results folder and the platforms."""
