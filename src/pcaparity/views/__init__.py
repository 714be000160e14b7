"""What people read: each result as one document, shown in the terminal or as HTML."""
