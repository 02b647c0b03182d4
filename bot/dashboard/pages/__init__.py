"""One module for each page. A page only reads: its forms post to the API."""
