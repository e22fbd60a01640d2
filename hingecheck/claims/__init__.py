"""The language that the specification is written in, and how its claims are found."""
