"""Networks: NumPy layers that run them, and the torch code that only trains them."""
