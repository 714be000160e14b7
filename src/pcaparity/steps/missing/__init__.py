"""Steps that deal with missing cells."""
