"""Check tasks against allergies, diets and injuries. A word check, not medical advice."""
