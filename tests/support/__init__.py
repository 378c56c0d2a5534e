"""What tests need before any fixture exists: data, builders, and classes to extend."""
