"""Random trials whose outcome is a share, and not a pass or a failure."""
