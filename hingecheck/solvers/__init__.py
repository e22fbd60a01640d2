"""Running a solver in a child process that can be killed. Only numbers and text come back."""
