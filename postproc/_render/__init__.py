"""Turn decided redirects into the bytes of files."""
