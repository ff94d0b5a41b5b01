"""The benchmark's splitting rows: convolutional coding, dense ADMM and classification."""
