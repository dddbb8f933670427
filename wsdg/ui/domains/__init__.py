"""The parts of the Domains page."""
