"""The loss matrix, splits, result types and counting. Internal."""
