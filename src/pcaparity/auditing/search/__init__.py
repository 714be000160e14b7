"""Finding the recipes that may lie behind a result."""
