"""Results as printed text, and the rounding that their digits show."""
