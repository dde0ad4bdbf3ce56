// The C API of class structs, in which C types keep their virtual functions and per-class data.
#include <tenon/class.h>

#include "function/home.hpp"
#include "type/build.hpp"
#include "type/current_class.hpp"

using namespace tenon::core;

tn_status tn_type_retain_class(const tn_type* type, const tn_class** klass,
                               tn_error** error) noexcept {
    return guard(error, [&] {
        require(klass, "the class");
        const Entry entry(enter_class(require(type, "the type")));
        Layout& layout = build(Class::of(entry));
        if (!layout.klass) fail(TN_WRONG_TYPE, "{} is not classed", layout.name());
        layout.retain_and_pin();
        *klass = layout.klass.get();
    });
}

void tn_class_release(const tn_class* klass) noexcept {
    if (klass) Layout::of(*klass).release_and_unpin();
}

const tn_class* tn_type_peek_class(const tn_type* type) noexcept {
    const tn_class* klass = nullptr;
    guard(nullptr, [&] {
        tn_frame* const frame = type ? try_enter_class(*type) : nullptr;
        if (!frame) return;
        const Entry entry(frame);
        if (const Layout* const built = Class::of(entry).peek()) klass = built->klass.get();
    });
    return klass;
}

const tn_class* tn_object_class(const tn_object* object) noexcept {
    const Class* const of = object ? Class::find(object->gate) : nullptr;
    return of ? of->layout().klass.get() : nullptr;
}

const tn_class* tn_class_self() noexcept {
    const Home home = running_home();
    if (!home.object) return nullptr;
    const HomeScope* const spare = HomeScope::of_spare_state(home.state);
    return spare ? spare->klass : tn_object_class(home.object);
}

const tn_class* tn_class_parent(const tn_class* klass) noexcept {
    const Layout* const parent = klass ? Layout::of(*klass).parent : nullptr;
    return parent ? parent->klass.get() : nullptr;
}

ptrdiff_t tn_class_private_offset(const tn_class* klass) noexcept {
    return klass ? Layout::of(*klass).storage.levels.back().private_offset : 0;
}
