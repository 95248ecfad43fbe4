"""How each host serves files, and how its own redirects are read and written. Nothing here opens a file."""
