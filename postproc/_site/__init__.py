"""Read a built site: its files, and what each page holds."""
