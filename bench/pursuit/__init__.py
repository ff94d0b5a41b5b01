"""The benchmark's pursuit rows: batch coding, LARS, BPDN and the C coder's latency."""
