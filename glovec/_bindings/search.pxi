# The core's loops for the index.
