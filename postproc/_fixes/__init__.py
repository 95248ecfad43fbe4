"""Rewrite the links in the sources that have gone stale, in their author's own style."""
