"""The exact forms of the invariants that are optima over subsets. Nearly all are NP-hard."""
