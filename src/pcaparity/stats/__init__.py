"""R's PCA and its building blocks, and the types that hold a result."""
