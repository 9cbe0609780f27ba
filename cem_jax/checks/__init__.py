"""The host's checks. They import no JAX and share no numerics with the scores."""
