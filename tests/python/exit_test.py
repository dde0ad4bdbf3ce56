"""Each script must end with status 0, and with nothing on its standard error."""

import pytest
from support import finish_script, start_script

SCRIPTS = {
    "handlers that hold their emitters": """
        counter = runtime.create("lab.Counter")
        counter.changed.connect(lambda: counter.count)
        runtime.root.add_child("kept", counter)
        plugin.watch(print)
        """,
    "a plugin's thread that keeps calling": """
        ticker, ticked = runtime.create("lab.Ticker"), threading.Event()
        ticker.tick.connect(ticked.set)
        ticked.wait()
        """,
    "pending tasks": """
        queue = runtime.queue()
        futures = [queue.submit(time.sleep, 0.001) for _ in range(5000)]
        runtime.main_queue.submit(print, "never")
        """,
    "a task that never ends": """
        begun = threading.Event()
        def work():
            while True:
                begun.set()
                time.sleep(0.0001)
        runtime.queue().submit(work)
        begun.wait()
        """,
    "daemon threads in calls and callbacks": """
        rig, counter = runtime.create("lab.Rig", label=""), runtime.create("lab.Counter")
        def forever(work):
            while True:
                try:
                    work()
                except tenon.Error:
                    pass
        for work in (rig.block, counter.version, lambda: counter.limits, lambda: runtime.create("lab.Counter"),
                     lambda: rig.apply(lambda number: forever(lambda: time.sleep(0)), 1),
                     lambda: rig.apply_on_a_thread(abs)):
            threading.Thread(target=forever, args=(work,), daemon=True).start()
        time.sleep(0.05)
        """,
    "a daemon thread whose calls begin to fail": """
        def forever():
            while True:
                runtime.create("lab.Counter")
        thread = threading.Thread(target=forever, daemon=True)
        thread.start()
        counter = runtime.create("lab.Counter")
        runtime.root.add_child("last", counter)
        counter.destroyed.connect(lambda: thread.join(1))
        del counter
        """,
    "another process": """
        runtime = tenon.Runtime()
        runtime.load_isolated(LAB1)
        ticker, ticked = runtime.create("lab.Ticker"), threading.Event()
        ticker.tick.connect(ticked.set)
        ticked.wait()
        """,
    "a forked child": """
        counter = runtime.create("lab.Counter")
        runtime.queue().sync(int)
        import warnings
        warnings.simplefilter("ignore")
        if os.fork() == 0:
            sys.exit(counter.add(0))
        assert os.wait()[1] == 0
        """,
}


@pytest.mark.parametrize("case", SCRIPTS)
def test_python_exits_cleanly_with(case):
    assert finish_script(start_script(SCRIPTS[case])) == ""


def test_a_destructor_runs_although_its_object_is_in_a_cycle_through_cpp():
    script = start_script("""
        @runtime.implement("lab.Sensor/1")
        class Sensor:
            def read(self, limits):
                return 5

        sensor = Sensor()
        sensor.rig = runtime.create("lab.Rig", label="loud")
        sensor.rig.use(sensor)
        """)
    assert finish_script(script) == "destroyed with 5\n"


def test_an_object_serves_until_python_frees_it():
    script = start_script("""
        class Owner:
            def __del__(self, print=print):
                print(self.counter.add(2))

        owner = Owner()
        owner.counter = runtime.create("lab.Counter")
        rig = runtime.create("lab.Rig", label="loud")
        """)
    assert sorted(finish_script(script).splitlines()) == ["2", "destroyed with 0"]


def test_the_exit_does_not_wait_out_a_call_that_was_interrupted():
    script = start_script("""
        import signal
        runtime = tenon.Runtime()
        runtime.set_error_handler(print)
        runtime.load_isolated(LAB1, timeout=600)
        signal.signal(signal.SIGALRM, lambda number, frame: sys.exit())
        rig = runtime.create("lab.Rig", label="")
        signal.setitimer(signal.ITIMER_REAL, 0.3)
        try:
            rig.block()
        finally:
            other = threading.Thread(target=rig.is_blocked)
            other.start(), other.join()
        """)
    assert "the process of plugin lab has not answered in 2 s" in finish_script(script)
