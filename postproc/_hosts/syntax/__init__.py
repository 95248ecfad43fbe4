"""The pieces of rule syntax that several hosts share."""
