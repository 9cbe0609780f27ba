"""What users type, parsed into plain records. Imports no JAX."""
