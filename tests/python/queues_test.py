import asyncio
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
import tenon
from support import LAB1, LAB2, collect, wait_until
from tenon import Code


def test_a_queue_runs_python_and_keeps_its_results(runtime):
    queue, token = runtime.queue("work"), object()
    assert queue.submit(lambda given: given, token).result() is token
    assert queue.sync(queue.is_current) and not queue.is_current()
    assert queue.submit(len, "four", returns="i32").result() == 4
    assert repr(queue) == "<tenon.Queue 'work', a serial queue>"


def test_a_future_raises_the_same_exception_each_time_and_is_freed(runtime):
    def wait():
        future = runtime.queue().submit(lambda: 1 / 0)
        for _ in range(2):
            with pytest.raises(ZeroDivisionError):
                future.result()
        return weakref.ref(future)

    weak = wait()
    collect()
    assert weak() is None


def test_a_wait_may_time_out(runtime):
    release = threading.Event()
    future = runtime.queue().submit(release.wait)
    with pytest.raises(TimeoutError) as caught:
        future.result(timeout=0.01)
    assert caught.value.code == Code.TIMED_OUT and not future.done()
    release.set()
    assert future.result() is True


def test_a_task_that_waits_for_its_own_queue_gets_an_error(runtime):
    queue = runtime.queue("work")
    for wait in (lambda: queue.sync(int), lambda: queue.submit(int).result()):
        with pytest.raises(tenon.Error, match="cannot wait for a later task of that queue"):
            queue.sync(wait)
    concurrent = runtime.queue(concurrent=True)
    assert concurrent.sync(lambda: concurrent.sync(int)) == 0


def test_a_wait_on_the_main_thread_runs_the_main_queue(runtime, counter, rig):
    counter.set_queue(runtime.main_queue)
    assert counter.call_async("add", 2).result() == 2
    assert rig.later(lambda number: number + 1).result() == 3
    assert (
        runtime.queue().sync(runtime.main_queue.sync, threading.get_ident) == threading.get_ident()
    )


def test_futures_can_be_awaited(runtime, counter, rig):
    async def main():
        release = threading.Event()
        slow = asyncio.ensure_future(runtime.queue().submit(release.wait))
        assert await counter.call_async("add", 2) == 2
        assert await rig.later(lambda number: number + 1) == 3
        with pytest.raises(tenon.Error, match="times is negative"):
            await counter.call_async("add", -1)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(runtime.queue().submit(release.wait), 0.01)
        release.set()
        return await slow

    assert asyncio.run(main()) is True
    assert asyncio.run(asyncio.wait_for(rig.later(abs), 60)) == 2


def test_the_main_queue_and_async_handlers_run_in_the_loop():
    async def main():
        with tenon.Runtime() as runtime:
            plugin, heard = runtime.load(LAB1), asyncio.Queue()
            counter = runtime.create("lab.Counter")

            async def hear(count):
                await heard.put(count)

            counter.changed.connect(hear)
            counter.started.connect(lambda: heard.put_nowait(threading.get_ident()))
            counter.set_queue(runtime.main_queue)
            await asyncio.to_thread(counter.add, 3)
            assert await heard.get() == 3
            await asyncio.to_thread(plugin.reload, LAB2)
            assert await heard.get() == threading.get_ident()
            with pytest.raises(TypeError, match="needs an answer at once"):
                counter.allow.connect(hear)

    asyncio.run(asyncio.wait_for(main(), 60))


def test_drain_waits_for_a_task(runtime):
    queue, done = runtime.main_queue, []
    assert not queue.drain()
    threading.Thread(target=queue.submit, args=(done.append, 1)).start()
    assert queue.drain(timeout=None) and done == [1]


def test_an_exception_that_nobody_reads_goes_to_the_error_handler(runtime):
    errors = []
    runtime.set_error_handler(errors.append)
    runtime.queue().submit(lambda: 1 / 0)
    wait_until(lambda: errors)
    assert isinstance(errors[0], ZeroDivisionError)


def test_a_cycle_of_syncs_is_an_error(runtime):
    first, second = runtime.queue("first"), runtime.queue("second")
    with pytest.raises(tenon.Error, match="'first'.* cannot wait"):
        first.sync(second.sync, first.sync, int)


def test_the_main_queue_runs_in_a_loop_on_another_thread(runtime):
    async def main():
        return await runtime.main_queue.submit(threading.get_ident) == threading.get_ident()

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(asyncio.run, asyncio.wait_for(main(), 60)).result()
        with pytest.raises(tenon.Error, match="only the main queue"):
            pool.submit(runtime.queue().drain).result()
    assert runtime.main_queue.submit(threading.get_ident).result(60) == threading.get_ident()


def test_an_async_handler_reports_its_exception_and_ends_with_its_loop(runtime, counter):
    async def fail():
        raise OSError("no good")

    async def main():
        errors = asyncio.Queue()
        runtime.set_error_handler(errors.put_nowait)
        connection = counter.changed.connect(fail)
        counter.add(1)
        return connection, await errors.get()

    connection, error = asyncio.run(asyncio.wait_for(main(), 60))
    counter.add(1)
    assert isinstance(error, OSError) and not connection.is_connected
