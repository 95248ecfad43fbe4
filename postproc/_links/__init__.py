"""Check links: scan the files, judge each distinct target once, then find the places of those that fail."""
