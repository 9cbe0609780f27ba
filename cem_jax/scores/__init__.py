"""Scores: each ranks a batch of graphs, inside a compiled program or from the host."""
