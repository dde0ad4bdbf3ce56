import signal
import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
import tenon
from support import LAB1, LAB2, finish_script, start_script, wait_until


def test_other_threads_run_during_a_long_call(rig):
    with ThreadPoolExecutor() as pool:
        call = pool.submit(rig.block)
        wait_until(rig.is_blocked)
        rig.unblock()
        call.result()


def test_a_reload_waits_for_a_call_that_needs_python(plugin, rig):
    inside, release = threading.Event(), threading.Event()
    with ThreadPoolExecutor() as pool:
        call = pool.submit(rig.apply, lambda number: (inside.set(), release.wait(), number)[-1], 7)
        inside.wait()
        try:
            with pytest.raises(TimeoutError, match="lab.Rig.apply"):
                plugin.reload(LAB2, timeout=0.05)
            reload = pool.submit(plugin.reload, LAB2, timeout=60)
            assert not wait([reload], timeout=0.05).done
        finally:
            release.set()
        assert (call.result(), reload.result().moved_by_type) == (7, {"lab.Rig": 1})


def test_a_thread_at_a_closed_gate_lets_a_python_hook_run(runtime, plugin, counter):
    doomed, uses = [runtime.create("lab.Counter")], []
    threads = [
        threading.Thread(target=lambda work=work: uses.append(work()))
        for work in (lambda: counter.step, lambda: counter.version(), doomed.clear)
    ]

    def in_start_hook():
        for each in threads:
            each.start()
            each.join(0.05)
        assert counter.version() == 2 and 1 not in uses and 2 not in uses

    counter.started.connect(in_start_hook)
    assert counter.step == 1
    plugin.reload(LAB2, timeout=60)
    for each in threads:
        each.join()
    assert sorted(map(str, uses)) == ["1", "2", "None"]


def test_a_stop_hook_joins_a_thread_that_is_calling_python(runtime, plugin):
    for _ in range(20):
        ticker, ticked = runtime.create("lab.Ticker"), threading.Event()
        ticker.tick.connect(ticked.set)
        assert ticked.wait(60)
        plugin.reload(LAB1, timeout=60)
        weak = tenon.Weak(ticker)
        ticker.stop()
        del ticker
        wait_until(lambda weak=weak: weak() is None)


WAITS = {
    "future": "runtime.queue().submit(stop.wait).result()",
    "sync": "runtime.queue().sync(stop.wait)",
    "drain": "runtime.main_queue.drain(None)",
    "task of the main queue": "runtime.main_queue.submit(stop.wait); runtime.main_queue.drain(None)",
    "unmapping": "plugin.wait_unmapped()",
    "reload": "hold_up(rig); plugin.reload(LAB2, timeout=600)",
    "isolated call": "isolated.block()",
    "connecting": "runtime.connect('unix:' + LAB1 + '.none', reconnect=True, timeout=600)",
    "loop that checks": "rig.spin()",
}


@pytest.mark.parametrize("case", WAITS)
def test_ctrl_c_interrupts_a_wait(case):
    script = start_script(f"""
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        runtime.set_error_handler(lambda error: None)
        rig, stop = runtime.create("lab.Rig", label=""), threading.Event()
        other = tenon.Runtime()
        other.load_isolated(LAB1, timeout=600)
        isolated = other.create("lab.Rig", label="")

        def hold_up(rig):
            threading.Thread(target=rig.block).start()
            while not rig.is_blocked():
                pass

        try:
            # The signal comes once this thread has had ample time to begin its wait.
            threading.Timer(0.3, print, ["waiting"]).start()
            {WAITS[case]}
        except KeyboardInterrupt:
            stop.set(), rig.unblock(), threading.Thread(target=isolated.unblock).start()
            print("interrupted", runtime.create("lab.Counter").version())
        """)
    assert script.stdout.readline() == "waiting\n"
    script.send_signal(signal.SIGINT)
    assert finish_script(script) == "interrupted 1\n"


def test_a_signal_handlers_own_exception_ends_a_wait_for_another_process():
    script = start_script("""
        import signal
        runtime = tenon.Runtime()
        runtime.load_isolated(LAB1)
        rig = runtime.create("lab.Rig", label="")

        def give_up(number, frame):
            raise EOFError

        signal.signal(signal.SIGALRM, give_up)
        # The second request waits behind the first, which goes on in the other process.
        for wait in (rig.block, rig.parent):
            try:
                signal.setitimer(signal.ITIMER_REAL, 0.1)
                wait()
            except EOFError:
                print("gave up")
        threading.Thread(target=rig.unblock).start()
        """)
    assert finish_script(script) == "gave up\n" * 2
