// Casts, dynamic calls, properties and signals.
#include "peers/reflection.hpp"

#include "plugins/faces.hpp"
#include "rows.hpp"

namespace bench {
namespace {

using Work = ReflectionPeer;

struct Stage {
    tenon::Runtime runtime;
    tenon::Plugin plugin = runtime.load(HIERARCHY);
    ReflectionPeer gobject = make_gobject();
    ReflectionPeer qt = make_qt();
    ReflectionPeer rttr = make_rttr();
};

const Stage& stage() {
    static const Stage made;
    return made;
}

} // namespace

Row cast_class() {
    const auto& [runtime, plugin, gobject, qt, rttr] = stage();
    const auto cast = [leaf = runtime.create("Level8"), fourth = runtime.type("Level4")] {
        return hide(&leaf)->borrow().try_as(*hide(&fourth)).handle();
    };
    check(cast() && !runtime.create("Level3").is(runtime.type("Level4")));
    return {"cast_class",
            repeat([=] { keep(cast()); }),
            {gobject.row(&Work::cast_class), qt.row(&Work::cast_class)}};
}

Row cast_interface() {
    const auto& [runtime, plugin, gobject, qt, rttr] = stage();
    const tenon::Ref<> multi = runtime.create("Multi");
    check(multi.as<Face1>() && multi.as<Face2>() && multi.as<Face3>() && multi.as<Face4>() &&
          multi.as<Face5>() && multi.as<Face6>() && multi.as<Face7>() &&
          multi.as<Face8>()->number8() == 8);
    return {"cast_interface",
            repeat([=] { keep(hide(&multi)->borrow().try_as<Face8>()); }),
            {gobject.row(&Work::cast_interface)}};
}

Row invoke_cached() {
    const auto& [runtime, plugin, gobject, qt, rttr] = stage();
    const auto invoke = [small = runtime.create("Small"), add = tenon::Quark("add")] {
        return hide(&small)->call(add, 2, 3).as<int>();
    };
    check(invoke() == 5);
    return {"invoke_cached",
            repeat([=] { keep(invoke()); }),
            {rttr.row(&Work::invoke_cached), qt.row(&Work::invoke_cached)}};
}

Row invoke_name() {
    const auto& [runtime, plugin, gobject, qt, rttr] = stage();
    const auto invoke = [small = runtime.create("Small")] {
        return hide(&small)->call(hide(+"add"), 2, 3).as<int>();
    };
    check(invoke() == 5);
    return {"invoke_name", repeat([=] { keep(invoke()); }), {rttr.row(&Work::invoke_name)}};
}

Row property_name() {
    const auto& [runtime, plugin, gobject, qt, rttr] = stage();
    const auto get = [small = runtime.create("Small", {{"value", 42}})] {
        return hide(&small)->get<int>(hide(+"value"));
    };
    check(get() == 42);
    return {"property_name",
            repeat([=] { keep(get()); }),
            {rttr.row(&Work::property_name), gobject.row(&Work::property_name)}};
}

Row emit_signal() {
    const auto& [runtime, plugin, gobject, qt, rttr] = stage();
    const tenon::Ref<> small = runtime.create("Small");
    static int sink = 0;
    small.connect<Fired>([](int value) { sink = value; }).detach();
    const auto fire = [small] { hide(&small)->emit<Fired>(7); };
    fire();
    check(sink == 7);
    return {"emit", repeat(fire), {qt.row(&Work::emit_signal), gobject.row(&Work::emit_signal)}};
}

// Qt's handler in the row `emit` is a method already, so this row has the same peer.
Row emit_method() {
    const auto& [runtime, plugin, gobject, qt, rttr] = stage();
    const tenon::Ref<> small = runtime.create("Small");
    const tenon::Ref<> receiver = runtime.create("Small");
    small.connect("fired", receiver, "set").detach();
    const auto fire = [small, receiver] { hide(&small)->emit<Fired>(7); };
    fire();
    check(receiver.get<int>("value") == 7);
    return {"emit_method", repeat(fire), {qt.row(&Work::emit_signal)}};
}

} // namespace bench
