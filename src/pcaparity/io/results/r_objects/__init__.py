"""Results that R saved."""
