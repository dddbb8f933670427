"""The solver of WSDG and WSDG-PI: cutting planes, and the multiple kernel problem over them."""
