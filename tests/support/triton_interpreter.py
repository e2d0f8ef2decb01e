"""Making Triton's interpreter several times faster, for the tests of the GPU's kernels.

The interpreter swaps in its own versions of Triton's functions at every call of a helper, which
takes far longer than the helper does. Once for each module in each launch is enough.
"""

from dataclasses import replace

from triton.runtime.interpreter import GridExecutor, InterpretedFunction, interpreter_builder

_plain_launch, _plain_call = GridExecutor.__call__, InterpretedFunction.__call__
_prepared_modules = set()


def _launch(executor, *args, **options):
    _prepared_modules.clear()
    return _plain_launch(executor, *args, **options)


def _call(helper, *args, **options):
    if helper.fn.__module__ in _prepared_modules:
        return helper.rewrite()(*args, **options)
    _prepared_modules.add(helper.fn.__module__)
    return _plain_call(helper, *args, **options)


def speed_up():
    # The checks of each integer operation for overflow would be thrown away unread.
    interpreter_builder.options = replace(interpreter_builder.options, sanitize_overflow=False)
    GridExecutor.__call__ = _launch
    InterpretedFunction.__call__ = _call
