"""The splitting–connectivity graph and the cube criterion. Internal."""
