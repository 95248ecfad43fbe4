"""One module per command. Each reads, decides, renders and writes, in that order."""
