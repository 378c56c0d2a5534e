"""The page, and the templates that the history shares with it."""
