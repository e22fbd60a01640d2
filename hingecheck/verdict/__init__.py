"""What a problem is, and the exact arithmetic that decides whether an answer solves it."""
