import functools
import logging
import threading
import traceback
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
import tenon
from support import LAB1, LAB2, collect, refused
from tenon import Code


class MyError(Exception):
    pass


def fail(*arguments):
    raise MyError("no good")


def test_a_handler_may_leave_out_trailing_arguments(counter):
    heard = []
    counter.changed.connect(lambda count, cause: heard.append((count, cause)))
    counter.changed.connect(heard.append, after=True)
    counter.changed.connect(lambda: heard.append("none"))
    counter.changed.connect(functools.partial(lambda tag, *rest: heard.append((tag, rest)), "all"))
    counter.add(2)
    assert heard == [(2, "add"), "none", ("all", (2, "add")), 2]
    with pytest.raises(TypeError, match=r"cannot take the arguments of void\(i32,str\)"):
        counter.changed.connect(lambda a, b, c: None)


def test_a_connection_can_be_blocked_and_ended(counter):
    heard = []
    with counter.notify.connect(heard.append, detail="step") as connection:
        counter.step, counter.name = 2, "gas"
        with connection.blocked():
            counter.step = 3
    counter.step = 4
    assert heard == ["step"] and not connection.is_connected


def test_a_handler_answers_and_python_can_emit(counter):
    counter.allow.connect(lambda number: number < 5)
    assert (counter.ask(4), counter.ask(5), counter.allow.emit(1)) == (True, False, True)
    refused(
        Code.WRONG_TYPE,
        "cannot emit lab.Counter.allow: argument 1: expected i32 but got str",
        counter.allow.emit,
        "1",
    )


def test_a_method_of_another_object_is_connected_by_name(runtime, plugin, counter):
    listener = runtime.create("lab.Counter")
    connection = counter.changed.connect(listener.hear)
    plugin.reload(LAB2)
    counter.add(3)
    assert listener.count == 3
    del listener
    counter.add(1)
    assert not connection.is_connected


def test_a_callable_passes_as_a_function_and_is_released(rig, mirror):
    def double(number):
        return 2 * number

    assert rig.apply(double, 21) == rig.apply(mirror.function(double), 21) == 42
    weak = weakref.ref(double)
    del double
    assert weak() is None


def test_a_wrong_result_names_the_function(rig):
    def careless(number):
        return None

    async def lazy(number):
        return 1

    with pytest.raises(TypeError, match=r"the result of \S+careless: expected i32 but got None"):
        rig.apply(careless, 1)
    with pytest.warns(RuntimeWarning), pytest.raises(TypeError, match="has returned a coroutine"):
        rig.apply(lazy, 1)


@pytest.mark.parametrize("route", ["function", "signal", "thread", "nested"])
def test_an_exception_comes_back_as_itself(rig, counter, route):
    counter.changed.connect(fail)
    routes = {
        "function": lambda: rig.apply(fail, 1),
        "signal": lambda: counter.add(1),
        "thread": lambda: rig.apply_on_a_thread(fail),
        "nested": lambda: rig.apply(lambda number: rig.apply(fail, number), 1),
    }
    with pytest.raises(MyError, match="no good") as caught:
        routes[route]()
    assert traceback.extract_tb(caught.value.__traceback__)[-1].name == "fail"


def test_cpp_may_catch_or_replace_an_exception(rig):
    raised = []

    def fail_and_remember():
        error = MyError("no good")
        raised.append(weakref.ref(error))
        raise error

    assert rig.swallow(fail_and_remember) == "MyError: no good"
    collect()
    assert raised[0]() is None
    error = refused(Code.FAILED, "wrapped: MyError: no good", rig.translate, fail)
    assert isinstance(error.__cause__, MyError)


@pytest.mark.parametrize("kind", [KeyboardInterrupt, SystemExit])
def test_cpp_cannot_swallow_a_request_to_stop(rig, kind):
    def stop():
        raise kind

    with pytest.raises(kind):
        rig.swallow(stop)
    assert rig.apply(abs, -1) == 1


def test_endless_recursion_is_an_error(rig):
    def recurse(number):
        return rig.apply(recurse, number)

    with pytest.raises(RecursionError):
        recurse(1)
    usual_size = threading.stack_size(512 << 10)
    with ThreadPoolExecutor(1) as pool, pytest.raises(RecursionError):
        pool.submit(recurse, 1).result()
    threading.stack_size(usual_size)


def test_an_exception_without_a_caller_is_logged_with_its_traceback(caplog):
    with tenon.Runtime() as runtime:
        runtime.load(LAB1)
        counter = runtime.create("lab.Counter")
        counter.changed.connect(fail, queue=runtime.main_queue)
        counter.add(1)
        runtime.main_queue.drain()
    [record] = caplog.records
    assert (record.name, record.levelno, record.exc_info[0]) == ("tenon", logging.ERROR, MyError)
    assert "in fail" in caplog.text


def test_a_destructor_may_call_python_while_an_exception_is_on_its_way(runtime, plugin):
    events = []

    def make():
        counter = runtime.create("lab.Counter")
        counter.destroyed.connect(lambda: events.append("destroyed"))
        return counter

    with pytest.raises(ZeroDivisionError):
        _ = [make(), 1 / 0]
    assert events == ["destroyed"]


def test_a_handler_gets_the_fields_and_enumerators_that_a_reload_adds(plugin, counter):
    signal, heard = counter.configured, []
    signal.connect(lambda limits, modes: heard.append((limits.middle, modes[0].name)))
    plugin.reload(LAB2)
    counter.limits, counter.mode = {"low": 1, "middle": 2, "high": 3}, "Search"
    counter.publish()
    signal.emit({"low": 1, "middle": 4, "high": 5}, ["Follow"])
    assert heard == [(2, "Search"), (4, "Follow")]


def test_a_request_to_stop_is_raised_by_the_call_that_it_arose_in(runtime, counter):
    def stop():
        raise KeyboardInterrupt

    queue = runtime.main_queue
    queue.submit(stop)
    later = queue.submit(counter.add, 1)
    with pytest.raises(KeyboardInterrupt):
        queue.drain()
    assert later.result() == 1


@pytest.mark.parametrize("load", ["load", "load_isolated"])
def test_a_handler_lets_its_struct_gain_a_field_that_is_not_optional(runtime, load):
    plugin = getattr(runtime, load)(LAB1)
    counter, heard = runtime.create("lab.Counter"), []
    counter.moved.connect(lambda position: heard.append(position.y))
    counter.moved.connect(lambda: heard.append("bare"))
    plugin.reload(LAB2)
    counter.move()
    assert heard == [7, "bare"]


def test_a_clients_subscription_keeps_the_fields_that_it_knows(runtime, plugin, counter, tmp_path):
    runtime.root.add_child("counter", counter)
    with (
        runtime.serve(f"unix:{tmp_path}/socket", queue=runtime.queue()) as server,
        tenon.Runtime() as client,
    ):
        remote = client.connect(server.address)
        proxy = remote["/counter"]
        with (
            proxy.moved.connect(print),
            pytest.raises(tenon.Error, match="moved has handlers, .* field y, .*; disconnect"),
        ):
            plugin.reload(LAB2)
