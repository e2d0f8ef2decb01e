"""Where the project and the public data are."""

import os
from pathlib import Path

SUPPORT = Path(__file__).parent
PROJECT = SUPPORT.parents[1]
DATA = Path(os.environ.get("FIRTH_DATA", PROJECT.parent / "shared" / "data"))
RELEASED = Path(os.environ.get("FIRTH_RELEASED", PROJECT.parent / "shared" / "released"))
