"""Grading a class: assignments, submissions, scores and gradebooks."""
