"""Readers and writers. Internal."""
