"""Read a release of a site from a folder, a snapshot, a sitemap or a list of URLs."""
