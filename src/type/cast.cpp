#include "type/cast.hpp"

#include <fmt/format.h>
#include <tenon/cast.h>
#include <tenon/class.h>

#include "type/class.hpp"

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

const tn_slot* bind_view(Object& object, const tn_view* view, const char* ancestor) {
    Class* const of = Class::find(object.gate);
    std::size_t level = of ? of->ancestry().types.size() - 1 : 0;
    if (ancestor) {
        const auto* const found = of ? of->ancestry().find(find_quark(ancestor)) : nullptr;
        if (!found)
            fail(TN_WRONG_TYPE, "{} does not descend from {}", Arena::of(object).name, ancestor);
        if (of->is_proxy)
            fail(TN_WRONG_TYPE, "the {} is in another process, where its overrides always apply",
                 of->name);
        level = found->level;
    }
    require(view, "the view");
    if (const tn_slot* const bound = of ? of->bindings.find(*view, level) : nullptr) return bound;
    const Entry entry(enter(*object.gate, nullptr));
    if (!of) view->refuse(layout_or_empty(entry));
    return of->bindings.bind(*view, of->layout(), level);
}

} // namespace

bool tenon::core::is_a(Object& object, tn_quark name) {
    const Class* const of = Class::find(object.gate);
    if (!of) return false;
    if (of->ancestry().find(name)) return true;
    const Entry entry(enter(*object.gate, nullptr));
    const Layout* const next = of->bindings.expected_layout();
    return of->layout().members.table(name) || (next && next->members.table(name));
}

tn_object* tn_object_cast_slow(tn_object* object, const tn_type* type) noexcept {
    const Class* const of = Class::find(object->gate);
    const auto is_it = [&](const Ancestry::Ancestor& each) { return each.type == type; };
    if (of && of->ancestry().index.find(type->quark, is_it)) return object;
    return type->is_interface ? tn_object_cast_named(object, tn_type_name(type)) : nullptr;
}

tn_object* tn_object_cast_named(tn_object* object, const char* type) noexcept {
    bool is = false;
    if (object && type) guard(nullptr, [&] { is = is_a(Object::from(object), find_quark(type)); });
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
        const tn_slot* const bound = bind_view(Object::from(object), view, ancestor);
        require(slots, "the slots") = bound;
    });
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
