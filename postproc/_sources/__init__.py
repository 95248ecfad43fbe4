"""From a link in a built page back to the line where its author wrote it."""
