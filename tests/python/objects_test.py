import inspect
import os
import pickle
import pydoc
import queue
import shutil
import weakref

import pytest
import tenon
from support import LAB1, LAB2, collect, finish_script, refused, start_script
from tenon import Code


def test_methods_and_properties_are_attributes(runtime, plugin):
    counter = runtime.create("lab.Counter", step=3, name="gas")
    assert (counter.add(2), counter.count, counter.twice, counter.name) == (6, 6, 12, "gas")
    counter.step += 1
    assert counter.add(1) == 10
    assert (counter.call("add", 0), counter.get("step")) == (10, 4)
    assert type(counter).add(counter, 1) == 14


def test_errors_have_codes_and_are_also_pythons_own(runtime, counter):
    refused(Code.FAILED, "times is negative", counter.add, -1)
    error = refused(
        Code.INVALID_ARGUMENT,
        "cannot call lab.Counter.add: it is i32(i32) and takes 1 argument, not 2",
        counter.add,
        1,
        2,
    )
    assert isinstance(error, TypeError)
    error = refused(
        Code.OUT_OF_RANGE,
        "cannot set lab.Counter.step: 11 is out of range: the maximum is 10",
        setattr,
        counter,
        "step",
        11,
    )
    assert isinstance(error, ValueError)
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), copy.code, str(copy)) == (type(error), error.code, str(error))
    with pytest.raises(LookupError, match="lab.Countr"):
        runtime.create("lab.Countr")
    with pytest.raises(
        TypeError, match="cannot create lab.Counter: step: expected i32 but got str"
    ):
        runtime.create("lab.Counter", step="1")
    with pytest.raises(tenon.Error, match="NUL"):
        runtime.create("lab.Counter\0more")


def test_a_mistyped_attribute_is_refused(counter):
    with pytest.raises(AttributeError, match="lab.Counter has no member cuont; did you mean count"):
        _ = counter.cuont
    with pytest.raises(AttributeError, match="has no property stpe; did you mean step"):
        counter.stpe = 2
    with pytest.raises(AttributeError, match="twice: it is read-only"):
        counter.twice = 2
    with pytest.raises(AttributeError, match="add: it is a method"):
        counter.add = None
    with pytest.raises(AttributeError, match="cannot delete"):
        del counter.step
    with pytest.raises(AttributeError):
        counter._step = 2


def test_a_member_hides_a_method_of_object(runtime, plugin):
    clashing = runtime.create("lab.Clashing")
    runtime.root.add_child("here", clashing)
    assert (clashing.start(), clashing.path, clashing.lambda_) == (5, "own", 3)
    assert tenon.Object.path(clashing) == "/here"
    assert repr(clashing) == "<lab.Clashing at /here>"
    assert runtime.create("lab.Clashing") is clashing


def test_dir_and_help_describe_the_members(counter):
    assert {"add", "step", "changed", "peer", "children"} <= set(dir(counter))
    text = pydoc.plain(pydoc.render_doc(counter))
    for expected in (
        'Counts in "steps"',
        "add(self, arg1: int, /) -> int",
        "Adds that many steps.",
        "The size of a step.",
        "Signal(int, str)",
    ):
        assert expected in text
    assert str(inspect.signature(counter.add)) == "(arg1, /)"
    assert counter.add.__doc__ == "add(arg1: int) -> int\n\nAdds that many steps."


def test_isinstance_knows_types_and_interfaces(runtime, counter):
    device, sensor = runtime.type("lab.Device"), runtime.type("lab.Sensor/1")
    thermometer = runtime.create("lab.Thermometer")
    assert isinstance(counter, device) and isinstance(counter, tenon.Object)
    assert isinstance(thermometer, sensor) and issubclass(type(thermometer), sensor)
    assert not isinstance(counter, sensor) and not isinstance(thermometer, device)
    assert not isinstance(3, sensor)
    assert type(counter) is runtime.type("lab.Counter")
    assert "read(self, arg1: Limits" in pydoc.plain(pydoc.render_doc(sensor))
    with pytest.raises(TypeError, match="Runtime.implement"):

        class Extended(device):
            pass


def test_an_object_is_always_the_same_python_object(runtime, counter, mirror):
    assert mirror.ref(counter) is counter
    assert {counter: 1}[mirror.any([counter])[0]] == 1
    assert counter != runtime.create("lab.Counter")


def test_children_links_and_paths(runtime, counter):
    other = runtime.create("lab.Counter")
    assert runtime.root.add_child("meter[*]", counter) == "meter[0]"
    counter.add_child("spare", other)
    assert counter.spare is other is runtime.root["meter[0]/spare"] is runtime.resolve("spare")
    assert (counter.children(), other.parent(), other.path()) == (
        {"spare": other},
        counter,
        "/meter[0]/spare",
    )
    assert "spare" in dir(counter) and other.peer is None
    other.peer = counter
    assert other.peer is counter
    other.peer = "/meter[0]/spare"
    assert other.peer is other
    other.peer = None
    other.unparent()
    assert not hasattr(counter, "spare") and other.peer is None


def test_an_object_has_the_new_members_after_a_reload(plugin, counter):
    counter.add(2)
    scale, version, outdated = counter.scale, counter.version, counter.outdated
    refused(
        Code.OUT_OF_RANGE,
        "cannot call lab.Counter.scale: argument 1: 300 does not fit i8",
        scale,
        300,
    )
    assert "outdated" in dir(type(counter)) and not hasattr(counter, "novel")
    assert plugin.reload(LAB2).moved_by_type == {"lab.Counter": 1}
    assert (counter.count, counter.novel(), version(), scale(300)) == (2, 2, 2, 300)
    assert not hasattr(counter, "outdated") and "outdated" not in dir(counter)
    text = pydoc.plain(pydoc.render_doc(counter))
    assert "novel" in text and "outdated" not in text
    with pytest.raises(tenon.Error, match="outdated"):
        outdated()


def test_structs_and_enums_from_before_a_reload_still_serve(plugin, counter):
    lab = plugin.module
    mode, limits = lab.Mode, lab.Limits
    plugin.reload(LAB2)
    counter.mode, counter.limits = mode.Follow, limits(1, 2)
    assert (mode.Follow.value, counter.mode.value) == (1, 2)
    assert counter.mode == mode.Follow != lab.Mode.Search
    assert counter.limits == limits(1, 2) == lab.Limits(1, 2) != lab.Limits(1, 2, middle=0)
    assert isinstance(counter.mode, mode) and isinstance(counter.limits, limits)


def test_a_module_has_the_plugins_definitions(plugin):
    lab = plugin.module
    assert {"Counter", "Sensor", "Limits", "Mode"} <= set(dir(lab))
    assert lab.Counter(step=2).add(1) == 2
    assert isinstance(lab.Thermometer(), lab.Sensor)
    assert not hasattr(lab, "Nothing")


def test_a_watch_reloads_a_rebuilt_file(runtime, tmp_path):
    file = shutil.copy(LAB1, tmp_path / "liblab.so")
    plugin, outcomes = runtime.load(file), queue.Queue()
    counter = runtime.create("lab.Counter")
    plugin.watch(outcomes.put)
    collect()
    os.replace(shutil.copy(LAB2, tmp_path / "new"), file)
    assert "reloaded lab" in outcomes.get(timeout=60)
    assert (counter.novel(), plugin.version) == (2, "2.0.0")


def test_a_failed_reload_changes_nothing(plugin, counter, tmp_path):
    (tmp_path / "broken.so").write_bytes(LAB2.read_bytes()[:5000])
    with pytest.raises(tenon.Error) as caught:
        plugin.reload(tmp_path / "broken.so")
    assert (caught.value.code, counter.version()) == (Code.BAD_FILE, 1)


def test_the_last_reference_destroys_an_object_at_once(runtime, plugin):
    counter, events = runtime.create("lab.Counter"), []
    counter.destroyed.connect(lambda: events.append("destroyed"))
    add = counter.add
    (holder,) = plugin.unload().holders
    assert (holder.kind, holder.what, holder.count) == (tenon.HolderKind.OBJECT, "lab.Counter", 1)
    assert str(holder) == "1 lab.Counter object"
    del counter
    assert (add(1), events) == (1, [])
    del add
    assert events == ["destroyed"] and plugin.wait_unmapped(60)


def test_a_runtime_stays_open_while_its_objects_are_used():
    runtime = tenon.Runtime()
    runtime.load(LAB1)
    counter, in_tree = runtime.create("lab.Counter"), runtime.create("lab.Counter")
    runtime.root.add_child("kept", in_tree)
    weak, state = tenon.Weak(in_tree), weakref.ref(runtime._state)
    del runtime, in_tree
    collect()
    assert type(counter)().add(1) == 1 and weak().path() == "/kept"
    del counter
    collect()
    assert state() is None and weak() is None


def test_closing_frees_a_handler_that_holds_its_emitter(runtime, plugin):
    def make():
        counter = runtime.create("lab.Counter")
        counter.changed.connect(lambda: counter.count)
        return tenon.Weak(counter)

    weak = make()
    runtime.close()
    assert weak() is None


def test_a_state_makes_another_object(runtime, counter):
    counter.add(4)
    counter.mode, counter.limits = "Follow", {"low": 3, "high": 4}
    copy = runtime.create_from("lab.Counter", counter.state())
    assert (copy.count, copy.mode.name, copy.limits.low) == (4, "Follow", 3)


def test_a_field_that_the_old_version_lacks_is_refused(runtime, plugin, counter):
    plugin.reload(LAB2)
    limits = plugin.module.Limits(1, 3, middle=2)
    plugin.reload(LAB1)
    with pytest.raises(tenon.Error, match="Limits has no field 'middle'"):
        counter.limits = limits


def test_a_class_follows_reloads_and_names_its_constructors_arguments(plugin):
    lab = plugin.module
    assert lab.Clashing.start(lab.Clashing()) == 5 and hasattr(lab.Counter, "outdated")
    plugin.reload(LAB2)
    assert hasattr(lab.Counter, "novel") and not hasattr(lab.Counter, "outdated")
    assert "Rig(*, label: str, **properties)" in pydoc.render_doc(lab.Rig)


def test_an_error_handler_does_not_keep_its_runtime():
    class Owner:
        def __init__(self):
            self.runtime = tenon.Runtime()
            self.runtime.set_error_handler(lambda error: self)

    weak = weakref.ref(Owner())
    collect()
    assert weak() is None


def test_the_garbage_collector_may_call_objects_at_any_moment():
    script = start_script("""
        import gc
        counter = runtime.create("lab.Counter")
        gc.callbacks.append(lambda phase, details: counter.version())
        gc.set_threshold(1)
        print(counter.add(1), counter.limits.high)
        gc.callbacks.clear()
        """)
    assert finish_script(script) == "1 9\n"
