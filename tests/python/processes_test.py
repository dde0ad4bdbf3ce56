import os

import pytest
import tenon
from support import LAB1, LAB2, wait_until
from tenon import Code


def test_an_isolated_plugin_calls_python_and_reloads(runtime):
    plugin = runtime.load_isolated(LAB1)
    counter, rig, heard = runtime.create("lab.Counter"), runtime.create("lab.Rig", label=""), []

    @runtime.implement("lab.Sensor/1")
    class Sensor:
        def read(self, limits):
            return limits.high

    rig.use(Sensor())
    counter.changed.connect(heard.append)
    assert counter.is_remote() and plugin.process_id not in (None, os.getpid())
    assert (counter.add(2), rig.measure()) == (2, "9 none")
    plugin.reload(LAB2)
    assert (counter.add(1), counter.novel(), rig.measure(), heard) == (3, 2, "9 none", [2, 3])
    assert counter.limits.middle is None
    with pytest.raises(ZeroDivisionError):
        rig.apply(lambda number: number / 0, 1)


def test_a_crash_is_an_error_and_a_state_brings_the_object_back(runtime):
    plugin = runtime.load_isolated(LAB1)
    counter = runtime.create("lab.Counter", count=5)
    state = counter.state()
    with pytest.raises(tenon.Error) as caught:
        runtime.create("lab.Rig", label="").crash()
    assert caught.value.code == Code.CRASHED and not counter.is_reachable()
    assert "lab.Counter" in repr(counter)
    plugin.reload()
    counter.revive(state)
    assert counter.add(1) == 6


def test_a_client_follows_the_reloads_of_a_host(runtime, plugin, counter, tmp_path):
    runtime.root.add_child("counter", counter)
    with (
        runtime.serve(f"unix:{tmp_path}/socket", queue=runtime.queue()) as server,
        tenon.Runtime() as client,
    ):
        remote = client.connect(server.address)
        proxy, heard = remote["/counter"], []
        proxy.changed.connect(heard.append)
        assert (proxy.add(2), counter.count, proxy.scale(1)) == (2, 2, 1)
        assert remote.root.counter is proxy and "add" in dir(proxy)
        wait_until(lambda: heard == [2])
        assert "reloaded lab" in remote.manager.reload({"lab": LAB2})
        proxy.limits = {"low": 1, "middle": 2, "high": 3}
        assert (proxy.novel(), proxy.scale(300), counter.limits.middle) == (2, 300, 2)
        server.close()
        wait_until(lambda: not remote.is_connected)
        with pytest.raises(tenon.Error) as caught:
            proxy.add(1)
        assert caught.value.code == Code.DISCONNECTED


def test_tcp_needs_tls_files(runtime, tmp_path):
    with pytest.raises(tenon.Error, match="TLS"):
        runtime.serve("tcp:127.0.0.1:0", root=runtime.root)
    with pytest.raises(tenon.Error, match="mine.pem"):
        runtime.serve(
            "tcp:127.0.0.1:0", root=runtime.root, tls=tenon.TlsFiles(*[tmp_path / "mine.pem"] * 3)
        )
