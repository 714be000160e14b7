"""How far apart two right answers can lie."""
