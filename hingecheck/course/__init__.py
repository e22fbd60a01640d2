"""An assignment: its files, its parts, its model answer and the presets."""
