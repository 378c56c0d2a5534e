"""Tables, figures and macros for a paper."""
