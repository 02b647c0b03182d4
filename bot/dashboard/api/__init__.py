"""What pages and programs call. Every change goes through here."""
