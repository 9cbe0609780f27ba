"""The commands: flags and printing over the library."""
