"""Plans: each joins a problem to the spaces, scores and walks that search it."""
