"""The assembled analysis and its renderings. Internal."""
