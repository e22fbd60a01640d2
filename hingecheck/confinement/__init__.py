"""What a child process does to itself, for good, before it runs a submission."""
