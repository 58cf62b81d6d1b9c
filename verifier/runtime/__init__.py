"""Worker processes, the cache, and where the shipped library is."""
