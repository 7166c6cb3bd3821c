"""Argument parsing. Internal."""
