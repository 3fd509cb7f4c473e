"""Messages between a member and their coaches. No model reads or writes them."""
