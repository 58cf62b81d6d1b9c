"""From the items that were asked for to their verdicts."""
