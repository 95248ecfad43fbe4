"""Read other tools' redirect lists, and say what each of their rules becomes."""
