"""Changes that people make to a stored plan, through admin, the API or a tool."""
