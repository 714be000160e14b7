"""Results in files, folders and workbooks."""
