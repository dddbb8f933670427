"""A module for each rule by which pictures get their class, split, bag, domain and text."""
