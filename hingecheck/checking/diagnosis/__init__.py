"""After a failure, work out what the solver does instead.

A cause is named only on evidence, and with how much it explains. None is better than a wrong one.
"""
