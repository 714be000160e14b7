"""Real R, through rpy2 in a worker process, with a private R installed when there is none."""
