"""The ``wsdg`` command: ``main`` declares the arguments, and a module for each command does its work."""
