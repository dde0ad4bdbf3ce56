// Casts and bindings that the inline caches do not answer, and access to class structs.
#include <tenon/cast.h>
#include <tenon/class.h>

#include "object/instances/create.hpp"
#include "object/types/class.hpp"
#include "object/types/registry.hpp"
#include "object/values/function.hpp"

using namespace tenon::core;

namespace {

[[noreturn]] void failed_cast(const char* what, const char* actual, const char* wanted,
                              const char* file, int line) noexcept {
    std::string message = "a checked cast failed";
    guard(nullptr, [&] {
        message = fmt::format("{}:{}: {} {} is not a {}", file, line, what, actual,
                              wanted ? wanted : "null");
    });
    fatal(message);
}

} // namespace

tn_object* tn_object_cast_slow(tn_object* object, const tn_type* type) noexcept {
    const auto is_it = [&](const Ancestry::Ancestor& each) { return each.type == type; };
    if (Class::of(*object).ancestry().index.find(type->name.quark, is_it)) return object;
    return type->is_interface ? tn_object_cast_named(object, tn_type_name(type)) : nullptr;
}

tn_object* tn_object_cast_named(tn_object* object, const char* type) noexcept {
    bool is = false;
    if (object && type) guard(nullptr, [&] { is = Object::from(object).is(find_quark(type)); });
    return is ? object : nullptr;
}

tn_object* tn_object_check(tn_object* object, const char* type, const char* file,
                           int line) noexcept {
    if (object && !tn_object_cast_named(object, type))
        failed_cast("an object of", tn_object_type_name(object), type, file, line);
    return object;
}

tn_status tn_object_bind(tn_object* object, const tn_view* view, const char* ancestor,
                         const tn_slot** slots, tn_error** error) noexcept {
    return guard(error, [&] {
        Class& of = Class::of(Object::from(object));
        std::size_t level = std::max<std::size_t>(of.ancestry().types.size(), 1) - 1;
        if (ancestor) {
            const Ancestry::Ancestor* const found = of.ancestry().find(find_quark(ancestor));
            if (!found) fail(TN_WRONG_TYPE, "{} does not descend from {}", of.name, ancestor);
            level = found->level;
        }
        const tn_slot* bound = of.find_binding(require(view, "the view"), level);
        if (!bound) {
            const Entry entry(*object);
            bound = of.bind(*view, level);
        }
        require(slots, "the slots") = bound;
    });
}

tn_status tn_type_retain_class(const tn_type* type, const tn_class** klass,
                               tn_error** error) noexcept {
    return guard(error, [&] {
        require(klass, "the class");
        const Entry entry(enter_class(require(type, "the type")));
        Layout& layout = Class::of(entry.frame().gate).build();
        if (!layout.klass()) fail(TN_WRONG_TYPE, "{} is not classed", layout.name());
        layout.retain_and_pin();
        *klass = layout.klass();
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
        if (const Layout* const built = Class::of(frame->gate).peek()) klass = built->klass();
    });
    return klass;
}

const tn_class* tn_object_class(const tn_object* object) noexcept {
    return object ? Class::of(*object).layout().klass() : nullptr;
}

const tn_class* tn_class_self() noexcept {
    const Home home = running_home();
    if (!home.object) return nullptr;
    const Spare* const spare = this_thread->spare;
    return spare && spare->home.state == home.state ? spare->layout->klass()
                                                    : tn_object_class(home.object);
}

const tn_class* tn_class_parent(const tn_class* klass) noexcept {
    const Layout* const parent = klass ? Layout::of(*klass).parent() : nullptr;
    return parent ? parent->klass() : nullptr;
}

ptrdiff_t tn_class_private_offset(const tn_class* klass) noexcept {
    return klass ? Layout::of(*klass).storage.levels.back().private_offset : 0;
}

const tn_class* tn_class_cast(const tn_class* klass, const char* type) noexcept {
    return klass && type && Layout::of(*klass).is(find_quark(type)) ? klass : nullptr;
}

const tn_class* tn_class_check(const tn_class* klass, const char* type, const char* file,
                               int line) noexcept {
    if (klass && !tn_class_cast(klass, type))
        failed_cast("the class of", tn_type_name(klass->type), type, file, line);
    return klass;
}
