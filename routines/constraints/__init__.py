"""Check tasks against allergies, diets and injuries. A word check, not medical advice."""

NOTICE = (
    "This is a word check and not medical advice. It finds only the words that term groups list, "
    "and knows nothing of hidden ingredients or of what is safe for one person."
)
