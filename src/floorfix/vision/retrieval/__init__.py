"""Which survey photos show what a query shows, and which of their parts match."""
