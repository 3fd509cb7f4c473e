"""Sleep from wearables and plain files."""
