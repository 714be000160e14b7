"""The code that runs inside a script's own process, and saves each PCA that it makes."""
