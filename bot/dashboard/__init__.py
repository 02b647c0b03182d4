"""Web pages and an HTTP API over the same commands as every other front end."""
