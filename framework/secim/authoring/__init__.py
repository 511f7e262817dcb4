"""Help for those who write specs and plugins: descriptions, a schema, and files to start from."""
