"""Draft an assignment from the instructor's own solution."""
