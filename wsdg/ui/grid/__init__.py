"""The picture grid and its viewer."""
