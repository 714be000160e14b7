"""Steps that choose the rows and the columns."""
