"""What wsdg reads back: models and projects."""
