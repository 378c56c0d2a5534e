"""Known answers: proof that a binary computes the right bytes, before it is timed."""
