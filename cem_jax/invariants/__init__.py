"""Batched graph invariants on the device. The batch is always the last axis."""
