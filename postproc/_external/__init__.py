"""Links to other sites: asking their servers, and judging the answers."""
