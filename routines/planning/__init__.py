"""Making plans: gather a brief, get its content from the model or the catalogue, compose, store."""
