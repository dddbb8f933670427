"""Keeping each visitor's work: in memory, on disk and in project files, and finding it again."""
