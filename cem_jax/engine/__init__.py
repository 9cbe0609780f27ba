"""The engine. It searches words, and knows no problem."""
