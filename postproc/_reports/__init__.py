"""Turn a report into text, one module per format."""
