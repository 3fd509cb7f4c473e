"""Export and erasure of a member, from what each app declares in its `personal_data` module."""
