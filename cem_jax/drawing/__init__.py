"""Pictures of witnesses and of searches."""
