"""What people read: each result as one document, shown in the terminal, a report or a notebook."""
