"""Checked mode, in which a kernel tests each index, divisor and shift before it uses it.

Machine code cannot raise an exception. So a kernel that fails a check writes a *report* at the
start of its frame (see `frame.py`) and returns, and Python then raises `CheckError`. The report is
the check's number, counted from 1, and two integers for its message.
"""

import os
import struct
from typing import Any

from firth._compiler import ir
from firth._compiler.errors import CheckError

REPORT = struct.Struct("=3q")


def is_requested() -> bool:
    return os.environ.get("FIRTH_CHECK_KERNELS", "") not in ("", "0")


def is_on() -> bool:
    """Tell whether the kernel that is being traced has checks."""
    return ir.current.get().is_checked


def require(condition: str, message: str, first: str = "0", second: str = "0") -> None:
    """Write code that stops the kernel unless a condition holds.

    The condition and the two integers are names in the IR. The integers fill the message's `{}`s.
    """
    function = ir.current.get()
    function.checks.append(ir.Check(function.location, message))
    number = len(function.checks)
    passed, failed = function.new_name(), function.new_name()
    function.end_block(f"br i1 {condition}, label %{passed}, label %{failed}")
    function.start_block(failed)
    ir.emit_void(f"call void @report(ptr %frame, i64 {number}, i64 {first}, i64 {second})")
    function.end_block("ret void")
    function.start_block(passed)
    function.declarations.add(_REPORT_FUNCTION)


# Threads share one frame, so only the first to fail writes its report.
_REPORT_FUNCTION = """
define internal void @report(ptr %frame, i64 %check, i64 %first, i64 %second) cold noinline {
  %exchange = cmpxchg ptr %frame, i64 0, i64 %check monotonic monotonic
  %is_first = extractvalue {i64, i1} %exchange, 1
  br i1 %is_first, label %write, label %done
write:
  %first_address = getelementptr i64, ptr %frame, i64 1
  store i64 %first, ptr %first_address
  %second_address = getelementptr i64, ptr %frame, i64 2
  store i64 %second, ptr %second_address
  br label %done
done:
  ret void
}"""


def stop_if_another_thread_failed() -> None:
    """Write that test. A loop may be waiting for work that the failed thread will never finish."""
    failed_check = ir.emit("load atomic i64, ptr %frame monotonic, align 8")
    require(ir.emit(f"icmp eq i64 {failed_check}, 0"), "another thread failed")


def raise_if_failed(frame: Any, checks: list[ir.Check]) -> None:
    number, first, second = REPORT.unpack_from(frame)
    if number:
        location, message = checks[number - 1]
        raise CheckError(f"{location}: {message.format(first, second)}")
