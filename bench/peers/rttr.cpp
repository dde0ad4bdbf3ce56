#include "reflection.hpp"

#ifdef HAVE_RTTR

#include <memory>

#include <rttr/registration>

namespace bench {
namespace {

struct RttrSmall {
    int add(int a, int b) const { return a + b + base; }

    int base = 0;
    int value = 42;
};

} // namespace

ReflectionPeer make_rttr() {
    rttr::registration::class_<RttrSmall>("Small")
        .method("add", &RttrSmall::add)
        .property("value", &RttrSmall::value);
    const auto small = std::make_shared<RttrSmall>();
    const rttr::type type = rttr::type::get<RttrSmall>();
    const auto cached = [small, add = type.get_method("add")] {
        return add.invoke(*small, 2, 3).get_value<int>();
    };
    // Quicker than type::invoke, which takes a vector.
    const auto by_name = [small, type] {
        return type.get_method(hide(+"add")).invoke(*small, 2, 3).get_value<int>();
    };
    const auto get = [small, type] {
        return type.get_property_value(hide(+"value"), *small).get_value<int>();
    };
    check(cached() == 5 && by_name() == 5 && get() == 42);
    ReflectionPeer peer{"RTTR"};
    peer.invoke_cached = repeat([=] { keep(cached()); });
    peer.invoke_name = repeat([=] { keep(by_name()); });
    peer.property_name = repeat([=] { keep(get()); });
    return peer;
}

} // namespace bench

#else

bench::ReflectionPeer bench::make_rttr() { return {"RTTR"}; }

#endif
