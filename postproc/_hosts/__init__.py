"""How each host serves files, and how its own redirects are written."""
