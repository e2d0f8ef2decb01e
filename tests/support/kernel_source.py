"""Making a function from source text. The compiler reads source, so it has to be in a file."""

import itertools
import textwrap
from pathlib import Path

_IMPORTS = (
    "import numpy as np; from firth._compiler.instructions import *; "
    "from firth._compiler.numbers import *; from firth._kernels.vectors import *; "
    "from firth._kernels.columns import *"
)
_file_numbers = itertools.count()


def function_from(source, **global_names):
    """Return the function called `kernel`. The source's first line is line 1 of its file."""
    path = Path(f"kernel_{next(_file_numbers)}.py").absolute()
    path.write_text(f"{source}\n{_IMPORTS}\n")
    namespace = dict(global_names)
    exec(compile(path.read_text(), str(path), "exec"), namespace)
    return namespace["kernel"]


def function_with_body(parameters, body, **global_names):
    """Return a function whose body starts on line 2 of its file."""
    source = f"def kernel({parameters}):\n{textwrap.indent(body, '    ')}"
    return function_from(source, **global_names)
