"""The parts of the Outliers page."""
