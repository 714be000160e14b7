"""From the proved recipes to a verdict, its causes and the code that mends them."""
