"""A built site as its host serves it: the settings in effect, the hand-written rules, and the resolver."""
