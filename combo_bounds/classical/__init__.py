"""The classical bounds, on risk under independent draws and not on the gap."""
