"""Export and erasure of a member, driven by what each app declares in its `holdings` module."""
