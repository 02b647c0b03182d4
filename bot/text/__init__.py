"""What can be told from a text alone: its words, its topic and its secrets."""
