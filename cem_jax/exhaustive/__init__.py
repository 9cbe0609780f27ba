"""`--exhaustive`: every graph of an order, from nauty, through a sieve and then the exact check."""
