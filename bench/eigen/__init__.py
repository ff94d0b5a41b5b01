"""The benchmark of the sparse eigenvectors."""
