"""The parts of the Likelihood page."""
