"""Decide what a release has lost, where it went, and which rules say so. Nothing here opens a file."""
