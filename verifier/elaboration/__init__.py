"""From syntax trees to typed terms: names, imports, and the conditions under which a formula is defined."""
