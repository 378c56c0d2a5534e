"""The encrypt-then-sign paper's model of a decapsulation, on its figures and on ours."""
