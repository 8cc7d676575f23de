"""Fat trees of one, two and three tiers."""
