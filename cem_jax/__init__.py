"""Counterexamples and Ramsey colourings, by the deep cross-entropy method and local search."""
