"""A conjectured bound tried against exact values. Internal."""
