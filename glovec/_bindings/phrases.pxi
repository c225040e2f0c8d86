# The core's loops for multi-word terms.
