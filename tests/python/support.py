import gc
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest
import tenon

BUILT = Path(os.environ["TENON_TESTS"])
LAB1, LAB2 = BUILT / "python/liblab1.so", BUILT / "python/liblab2.so"
MIRROR, ECHO = BUILT / "python/libmirror.so", BUILT / "plugins/libecho.so"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def collect():
    """Freeing one cycle through C++ may let go of another."""
    for _ in range(3):
        gc.collect()


def refused(code, message, function, *arguments):
    with pytest.raises(tenon.Error) as caught:
        function(*arguments)
    assert (caught.value.code, str(caught.value)) == (code, message)
    return caught.value


def start_script(text):
    """The script begins with `runtime`, and with the first lab loaded as `plugin`."""
    start = f"import os, sys, threading, time, tenon\nLAB1, LAB2 = {str(LAB1)!r}, {str(LAB2)!r}\n"
    if "runtime =" not in text:
        start += "runtime = tenon.Runtime()\nplugin = runtime.load(LAB1)\n"
    command = [sys.executable, "-u", "-c", start + textwrap.dedent(text)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def finish_script(process):
    try:
        output, errors = process.communicate(timeout=120)
    finally:
        process.kill()
    assert (process.returncode, errors) == (0, "")
    return output
