"""Graph files, run folders and pictures."""
