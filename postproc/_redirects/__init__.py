"""Decide what a redirect list means for a site. Nothing here opens a file."""
