"""What a variant must pass, apart from being timed."""
