import ctypes
import itertools
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import tenon
from support import LAB1, LAB2, collect, wait_until

RELOADS = 1000


class MallocInfo(ctypes.Structure):
    _fields_ = [(f"field{i}", ctypes.c_size_t) for i in range(10)]


def memory_in_use():
    """Returns the bytes that malloc has given out, and the number of Python's own blocks."""
    collect()
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = MallocInfo
    info = mallinfo()
    return info.field4 + info.field7, sys.getallocatedblocks()


@pytest.fixture
def frequent_switches():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(0.0002)
    yield
    sys.setswitchinterval(usual)


def test_threads_callbacks_and_reloads_leave_nothing_behind(frequent_switches):
    collect()
    before = tenon._native.references()
    errors = []
    with tenon.Runtime() as runtime:
        runtime.set_error_handler(errors.append)
        plugin = runtime.load(LAB1)
        memory = stress(runtime, plugin)
        collect()
        report = plugin.unload()
        assert plugin.wait_unmapped(60), report
    del runtime, plugin
    wait_until(lambda: collect() or tenon._native.references() == before)
    assert errors == []

    # Between the two measurements lie 800 reloads and thousands of rounds of calls.
    (early_bytes, early_blocks), (late_bytes, late_blocks) = memory
    print(f"{late_bytes - early_bytes} more bytes and {late_blocks - early_blocks} more blocks")
    assert late_bytes - early_bytes < 100_000
    assert late_blocks - early_blocks < 400


def stress(runtime, plugin):
    counter, ticker = runtime.create("lab.Counter"), runtime.create("lab.Ticker")
    queue, heard, ticks, starts = (
        runtime.queue(),
        itertools.count(),
        itertools.count(),
        itertools.count(),
    )
    connections = [
        counter.changed.connect(lambda: next(heard)),
        counter.started.connect(lambda: next(starts) + counter.count),
        ticker.tick.connect(lambda: next(ticks)),
    ]

    @runtime.implement("lab.Sensor/1")
    class Sensor:
        def read(self, limits):
            return limits.high

    def call():
        counter.add(1)
        assert counter.limits.high == 9 and counter.mode.name == "Idle" and counter.step == 1
        assert queue.submit(counter.version).result() in (1, 2)

    def call_back():
        rig = runtime.create("lab.Rig", label="")
        rig.use(Sensor())
        assert rig.measure() == "9 none" and rig.apply_on_a_thread(lambda number: number + 1) == 2
        with pytest.raises(ZeroDivisionError):
            rig.apply(lambda number: number / 0, 1)

    def repeat(work, stop):
        for rounds in itertools.count(1):
            work()
            if stop.is_set():
                return rounds
            time.sleep(0.0005)

    def run(reloads):
        stop = threading.Event()
        with ThreadPoolExecutor(3) as pool:
            workers = [pool.submit(repeat, work, stop) for work in (call, call, call_back)]
            try:
                for i in range(reloads):
                    plugin.reload(LAB1 if i % 2 else LAB2, timeout=60)
            finally:
                stop.set()
            rounds = [each.result() for each in workers]
        return rounds[0] + rounds[1], memory_in_use()

    (early_adds, early), (late_adds, late) = run(RELOADS // 5), run(RELOADS - RELOADS // 5)
    assert counter.count == next(heard) == early_adds + late_adds
    assert next(starts) == RELOADS and next(ticks) > 0
    ticker.stop()
    for each in connections:
        each.disconnect()
    return early, late
