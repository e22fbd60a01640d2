"""The specification as a learner reads it: the list, an explanation, and the page."""
