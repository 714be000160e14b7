"""Which row, variable, component and table on one side is which on the other."""
