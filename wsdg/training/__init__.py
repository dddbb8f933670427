"""The one pipeline: data, a method and settings give a run."""
