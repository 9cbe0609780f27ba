"""Problems: each joins spaces, a score and a check."""
