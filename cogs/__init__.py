"""Discord in, Discord out. No decisions are made here."""
