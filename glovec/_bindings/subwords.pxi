# The core's loops for character n-grams.
