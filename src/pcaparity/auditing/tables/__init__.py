"""How the two sides' own tables differ, where each has one."""
