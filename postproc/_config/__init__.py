"""Read `redirects.toml` into typed values, and add rules to it."""
