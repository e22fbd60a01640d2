"""The child process for Python solvers. It is the only place where their code runs."""
