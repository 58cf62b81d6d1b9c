"""Pages, worked instances, exercises and grading. No verdict depends on this, and a plain check does not load it."""
