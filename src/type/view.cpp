#include "type/view.hpp"

#include <algorithm>
#include <deque>

#include <fmt/format.h>

#include "base/descriptor.hpp"

using namespace tenon::core;

namespace {

struct Views {
    Mutex mutex;
    std::deque<tn_view> all TENON_GUARDED_BY(mutex);
    HashIndex<const tn_view> by_text TENON_GUARDED_BY(mutex);
};

const tn_view& intern_view(const tn_view_desc& desc) {
    const std::string interface = require_name(desc.interface_name, "the interface's name");
    const tn_quark quark = intern(interface);
    std::string text = interface;
    std::vector<tn_view::Method> methods;
    for (std::size_t i = 0; i < desc.method_count; ++i) {
        const tn_view_method& method = element(desc.methods, desc.method_size, i);
        const tn_view::Method& added = methods.emplace_back(
            tn_view::Method{require_name(method.name, "a method's name"),
                            &Shape::parse(require_name(method.signature, "a method's signature")),
                            (method.flags & TN_METHOD_OPTIONAL) != 0});
        text +=
            fmt::format("{0}{1}{0}{2}{0}{3}", '\0', added.name, added.shape->id, added.optional);
    }

    Views& views = immortal<Views>();
    const Lock lock(views.mutex);
    if (const tn_view* known = find_named(views.by_text, text)) return *known;
    tn_view& view = views.all.emplace_back(text);
    view.index = static_cast<std::uint32_t>(views.all.size() % TN_CAST_CACHE_SIZE);
    view.interface = quark;
    view.methods = std::move(methods);
    views.by_text.insert(view);
    return view;
}

tn_slot match_method(const Layout& layout, const tn_table& table, const tn_view::Method& wanted) {
    constexpr const char* remedy = "rebuild the plugin against the current header";
    const tn_table::Entry* const found = table.find(wanted.name);
    if (!found && wanted.optional) return {};
    if (!found) fail(TN_MISMATCH, "method {} is missing from the plugin; {}", wanted.name, remedy);
    if (&found->callable.shape() != wanted.shape)
        fail(TN_MISMATCH, "method {} is {} in the plugin and {} here; {}", wanted.name,
             found->callable.shape().name, wanted.shape->name, remedy);
    return {found->callable.typed(), layout.members.offset_of(found->level)};
}

std::string cannot_use(const Layout& layout, const tn_view& view) {
    return fmt::format("cannot use {} as {}", layout.definition().label, text_of(view.interface));
}

} // namespace

std::vector<tn_slot> tn_view::match(const Layout& layout, std::size_t level) const {
    std::vector<tn_slot> slots(methods.size());
    match(layout, level, slots.data());
    return slots;
}

void tn_view::match(const Layout& layout, std::size_t level, tn_slot* slots) const {
    const Layout& ancestor = layout.ancestor(level);
    const tn_table* const table = ancestor.members.table(interface);
    if (!table) refuse(ancestor);
    explain([&] { return cannot_use(ancestor, *this); },
            [&] {
                for (const Method& method : methods)
                    *slots++ = match_method(layout, *table, method);
            });
}

void tn_view::refuse(const Layout& layout) const {
    // An interface's name may end in a version number, as in "demo.Counter/2".
    const auto unversioned = [](std::string_view text) { return text.substr(0, text.rfind('/')); };
    for (const tn_table* other : layout.members.tables())
        if (unversioned(text_of(other->interface)) == unversioned(text_of(interface)))
            fail(TN_WRONG_TYPE, "{}: it implements {}, and different numbers never bind",
                 cannot_use(layout, *this), text_of(other->interface));
    fail(TN_WRONG_TYPE, "{}: it does not implement that interface", cannot_use(layout, *this));
}

tn_status tn_view_intern(const tn_view_desc* desc, const tn_view** view,
                         tn_error** error) noexcept {
    return guard(error, [&] {
        require(view, "the view") = &intern_view(require_descriptor(desc, "the view's descriptor"));
    });
}
