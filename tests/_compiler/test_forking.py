"""A child that is forked while another thread uses the compiler can compile too."""

import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = """
import os, signal, sys, threading, time
import llvmlite.binding as llvm
from firth._compiler.kernel import Kernel

is_busy = threading.Event()

def stall_once():
    if not is_busy.is_set():
        is_busy.set()
        time.sleep(0.5)

@Kernel
def slow_to_compile():
    stall_once()

@Kernel
def doubled(number):
    return 2 * number

def call_llvm():  # As another library would, such as Numba.
    llvm.ffi.register_lock_callback(stall_once, lambda: None)
    llvm.get_process_triple()

threading.Thread(target=globals()[sys.argv[1]]).start()
is_busy.wait()
if os.fork() == 0:
    signal.alarm(30)  # Ends a child that hangs.
    print("child", doubled(2), flush=True)
    thread = threading.Thread(target=lambda: print("its thread", doubled(2.5), flush=True))
    thread.start()
    thread.join()
    os._exit(0)
os.wait()
print("parent", doubled(3))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork")
@pytest.mark.parametrize("other_thread", ["slow_to_compile", "call_llvm"])
def test_a_forked_child_and_its_parent_both_compile(other_thread):
    Path("main.py").write_text(PROGRAM)
    output = subprocess.check_output([sys.executable, "main.py", other_thread], text=True)
    assert output.splitlines() == ["child 4", "its thread 5.0", "parent 6"]
