"""Rewrite the links in the sources that go through a redirect."""
