"""The parts of the Sweeps and Compare pages."""
