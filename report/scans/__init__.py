"""What a scan of documents yields, and its renderings."""
