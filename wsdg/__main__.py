"""``python -m wsdg`` is the ``wsdg`` command."""

from wsdg.cli.main import main

if __name__ == "__main__":
    main()
