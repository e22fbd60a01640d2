"""Where problems come from, what is special about one, and how to make one smaller."""
