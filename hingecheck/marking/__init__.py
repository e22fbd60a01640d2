"""What one submission earns."""
