"""Further questions about checked items: what they need, what would close a step, and what a second solver says."""
