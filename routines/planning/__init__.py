"""Making a plan: gather its inputs, get tasks from the model or the catalogue, and store it."""
