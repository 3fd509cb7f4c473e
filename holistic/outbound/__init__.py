"""Requests to addresses that people give, which must not reach the server's own network."""
