"""The benchmark's rows for sparse principal components, and for DEC."""
