"""What the Live page shows, and how it learns of a change. Nothing here keeps anybody's words."""
