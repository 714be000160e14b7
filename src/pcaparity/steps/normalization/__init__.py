"""Steps that put the rows on a common footing, as for sequencing depth."""
