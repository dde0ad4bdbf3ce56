import copy
import pickle
import weakref
from unittest import mock

import pytest
import tenon
from support import LAB2, collect


class Fixed:
    def __init__(self, value=4):
        self.value = value

    def read(self, limits):
        return self.value + limits.high


@pytest.fixture
def sensor_class(runtime, plugin):
    return runtime.implement("lab.Sensor/1")(Fixed)


def test_cpp_calls_a_python_class_through_a_typed_ref(runtime, plugin, rig, sensor_class):
    class Kelvin(sensor_class):
        def unit(self):
            return "K"

    sensor = sensor_class()
    rig.use(sensor)
    assert rig.measure() == "13 none" and rig.sensor() is sensor
    assert isinstance(sensor, runtime.type("lab.Sensor/1"))
    plugin.reload(LAB2)
    assert rig.measure() == "13 none"
    rig.use(Kelvin(1))
    assert rig.measure() == "10 K"


def test_a_mock_records_its_calls(runtime, rig):
    @runtime.implement("lab.Sensor/1")
    class Sensor:
        read = mock.Mock(side_effect=[7, OSError("unplugged")])

    rig.use(Sensor())
    assert rig.measure() == "7 none"
    assert Sensor.read.call_args.args[0].high == 9
    with pytest.raises(OSError, match="unplugged"):
        rig.measure()


def test_an_instance_lives_while_either_side_holds_it(rig, sensor_class):
    sensor = sensor_class()
    weak = weakref.ref(sensor)
    rig.observe(sensor)
    collect()
    assert rig.observes()
    rig.use(sensor)
    del sensor
    collect()
    assert rig.measure() == "13 none" and rig.observes()
    rig.use(None)
    collect()
    assert weak() is None and not rig.observes()


def test_a_copy_is_another_object(rig, sensor_class):
    sensor = sensor_class()
    rig.use(sensor)
    for other in (copy.copy(sensor), copy.deepcopy(sensor), pickle.loads(pickle.dumps(sensor))):
        other.value = 0
        rig.use(other)
        assert rig.sensor() is other and rig.measure() == "9 none"


def test_a_class_with_slots_works(runtime, rig):
    @runtime.implement("lab.Sensor/1")
    class Slim:
        __slots__ = ()

        def read(self, limits):
            return 1

    rig.use(Slim())
    assert rig.measure() == "1 none"


def test_an_instance_can_join_the_tree_and_be_created_by_name(runtime, sensor_class):
    sensor = runtime.create("python.Fixed")
    runtime.root.add_child("sensor", sensor)
    assert type(sensor) is Fixed and runtime.root.sensor is sensor
    assert runtime.wrap(sensor).path() == "/sensor"
    assert runtime.wrap(sensor).read({"low": 0, "high": 1}) == 5


def test_an_interface_that_nothing_describes_needs_signatures(runtime, rig):
    class Clock:
        def now(self):
            return 12

    with pytest.raises(tenon.Error, match="no plugin describes its methods"):
        runtime.implement("lab.Clock/1")(Clock)
    runtime.implement("lab.Clock/1", signatures={"now": "i32()"})(Clock)
    assert rig.time(Clock()) == 12


def test_mistakes_are_named(runtime, rig):
    class Misspelt:
        def raed(self, limits):
            return 1

    with pytest.raises(tenon.Error, match="it has none of the methods read, unit"):
        runtime.implement("lab.Sensor/1")(Misspelt)
    with pytest.raises(tenon.Error, match="it is a type, not an interface"):
        runtime.implement("lab.Counter")(Misspelt)
    with pytest.raises(TypeError, match="name the interface"):
        runtime.implement(Misspelt)
    Misspelt.unit = lambda self: ""
    runtime.implement("lab.Sensor/1")(Misspelt)
    with pytest.raises(tenon.Error, match="method read is missing"):
        rig.use(Misspelt())


def test_a_mock_gets_the_fields_that_a_reload_adds(runtime, plugin, rig):
    @runtime.implement("lab.Sensor/1")
    class Sensor:
        __slots__ = ()

        def read(self, limits):
            return limits.middle

        def __getattr__(self, name):
            return None

    rig.use(Sensor())
    plugin.reload(LAB2)
    assert rig.measure_within({"low": 1, "middle": 2, "high": 3}) == 2


def test_a_class_and_its_subclass_serve_one_runtime_after_another():
    class Derived(Fixed):
        pass

    for _ in range(2):
        with tenon.Runtime() as runtime:
            runtime.load(LAB2)
            runtime.implement("lab.Sensor/1", "lab.Clock/1", signatures={"read": "i32()"})(Fixed)
            rig = runtime.create("lab.Rig", label="")
            rig.use(Derived())
            assert rig.measure() == "13 none"


def test_an_isolated_plugin_describes_the_interfaces_that_it_only_declares(runtime):
    runtime.load_isolated(LAB2)

    @runtime.implement("lab.Alarm/1")
    class Alarm:
        def rings(self):
            return True

    assert runtime.create("lab.Rig", label="").hears(Alarm()) is True


def test_an_interface_may_be_given_as_its_class(runtime, plugin, rig):
    rig.use(runtime.implement(plugin.module.Sensor)(Fixed)())
    assert rig.measure() == "13 none"
    with pytest.raises(tenon.Error, match="as in lab.Sensor/1"):
        runtime.implement("lab.Sensor")(Fixed)
