"""The web server: uvicorn holds the connections, and a few threads run Django."""
