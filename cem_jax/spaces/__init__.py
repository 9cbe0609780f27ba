"""Spaces: how a word of symbols decodes to a graph, and the local moves that suit it."""
