"""The learning platforms, one to a module. `classroom.platform` finds them here."""
