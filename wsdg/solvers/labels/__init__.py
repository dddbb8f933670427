"""The evidence on each label that AutoWSDG weighs. Nothing here holds a table of samples by classes."""
