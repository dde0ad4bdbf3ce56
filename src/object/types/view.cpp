#include "object/types/view.hpp"

#include <algorithm>
#include <deque>
#include <mutex>

#include "base/descriptor.hpp"

using namespace tenon::core;

namespace {

struct Views {
    std::mutex mutex;
    std::deque<tn_view> all;
    HashIndex<const tn_view> by_text;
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
    const std::lock_guard lock(views.mutex);
    if (const tn_view* known = find_named(views.by_text, text)) return *known;
    tn_view& view = views.all.emplace_back(text);
    view.index = static_cast<std::uint32_t>(views.all.size() % TN_CAST_CACHE_SIZE);
    view.interface = quark;
    view.methods = std::move(methods);
    views.by_text.insert(view);
    return view;
}

[[noreturn]] void not_implemented(const Layout& layout, std::string_view interface) {
    const auto family = [](std::string_view name) { return name.substr(0, name.rfind('/')); };
    for (const tn_table* other : layout.members.tables())
        if (family(text_of(other->interface)) == family(interface))
            fail(TN_WRONG_TYPE, "it implements {}, and different numbers never bind",
                 text_of(other->interface));
    fail(TN_WRONG_TYPE, "it does not implement that interface");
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

} // namespace

std::vector<tn_slot> tn_view::match(const Layout& layout, std::size_t level) const {
    std::vector<tn_slot> slots(methods.size());
    match(layout, level, slots.data());
    return slots;
}

void tn_view::match(const Layout& layout, std::size_t level, tn_slot* slots) const {
    const Layout& ancestor = layout.ancestor(level);
    const auto context = [&] {
        return fmt::format("cannot use {} as {}", ancestor.definition().label, text_of(interface));
    };
    explain(context, [&] {
        const tn_table* const table = ancestor.members.table(interface);
        if (!table) not_implemented(ancestor, text_of(interface));
        for (const Method& method : methods) *slots++ = match_method(layout, *table, method);
    });
}

tn_status tn_view_intern(const tn_view_desc* desc, const tn_view** view,
                         tn_error** error) noexcept {
    return guard(error, [&] {
        require(view, "the view") = &intern_view(require_descriptor(desc, "the view's descriptor"));
    });
}
