"""The wsdg command, with every load held up before its encoding while the file that HOLD names exists."""

import os
import time
from pathlib import Path

from wsdg.cli.main import main
from wsdg.ui.data import loading

assemble = loading.assemble


def held(*arguments, **options):
    while Path(os.environ["HOLD"]).exists():
        time.sleep(0.05)
    return assemble(*arguments, **options)


if __name__ == "__main__":
    loading.assemble = held
    main()
