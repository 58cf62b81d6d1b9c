"""Worker processes and their limits, the cache, and finding and reading files."""
