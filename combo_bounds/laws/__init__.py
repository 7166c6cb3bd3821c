"""The law of a learning method: exact, enclosed or sampled. Internal."""
