#include "type/view.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <tenon/detail/native.h>

#include "base/descriptor.hpp"
#include "base/limits.hpp"
#include "value/matching.hpp"

using namespace tenon::core;

namespace {

struct Views {
    Mutex mutex;
    std::deque<tn_view> all TENON_GUARDED_BY(mutex);
    HashIndex<const tn_view> by_text TENON_GUARDED_BY(mutex);

    // Pairs each view with an address in each binary that has interned it.
    std::set<std::pair<const tn_view*, std::uintptr_t>> users TENON_GUARDED_BY(mutex);

    // Maps the end address of each plugin's code to its start address and the plugin's name.
    std::map<std::uintptr_t, std::pair<std::uintptr_t, std::string>> names TENON_GUARDED_BY(mutex);
};

// Returns the file names of the binaries that use the view.
std::string users_of(const tn_view& view) {
    std::set<std::string> names;
    std::vector<std::uintptr_t> others;
    {
        Views& views = immortal<Views>();
        const Lock lock(views.mutex);
        for (auto each = views.users.lower_bound({&view, 0});
             each != views.users.end() && each->first == &view; ++each) {
            const auto plugin = views.names.upper_bound(each->second);
            if (plugin != views.names.end() && plugin->second.first <= each->second)
                names.insert(plugin->second.second);
            else
                others.push_back(each->second);
        }
    }
    for (const std::uintptr_t each : others) names.insert(linker::file_name_at(each));
    return names.empty() ? "the caller" : fmt::to_string(fmt::join(names, " and "));
}

const tn_view& intern_view(const tn_view_desc& desc, std::uintptr_t user) {
    const std::string interface = require_name(desc.interface_name, "the interface's name");
    const tn_quark quark = intern(interface);
    std::string text = interface;
    std::vector<tn_view::Method> methods;
    for (std::size_t i = 0; i < desc.method_count; ++i) {
        const tn_view_method& method = element(desc.methods, desc.method_size, i);
        const tn_view::Method& added = methods.emplace_back(tn_view::Method{
            require_name(method.name, "a method's name"),
            &Shape::parse(require_name(method.signature, "a method's signature")),
            (method.flags & TN_METHOD_OPTIONAL) != 0,
            method.flags >> TN_NATIVE_MASK_SHIFT & ((2U << limits::arguments) - 1)});
        text += fmt::format("{0}{1}{0}{2}{0}{3}{0}{4}", '\0', added.name, added.shape->id,
                            added.optional, added.native_mask);
    }

    Views& views = immortal<Views>();
    const Lock lock(views.mutex);
    if (const tn_view* known = find_named(views.by_text, text)) {
        views.users.emplace(known, user);
        return *known;
    }
    tn_view& view = views.all.emplace_back(text);
    view.index = static_cast<std::uint32_t>(views.all.size() % TN_CAST_CACHE_SIZE);
    view.interface = quark;
    view.methods = std::move(methods);
    views.by_text.insert(view);
    views.users.emplace(&view, user);
    return view;
}

// Returns the slot through which the caller of `wanted` reaches `found`, whose signature fits it.
// A native entry converts its C++ objects itself if it must. Any other difference needs an adapter.
tn_slot slot_for(const Layout& layout, const tn_table::Entry& found,
                 const tn_view::Method& wanted) {
    const Shape& offered = found.callable.shape();
    bool is_direct = !found.callable.is_dynamic() &&
                     (wanted.native_mask == 0 || wanted.native_mask == found.native.mask);
    for (std::size_t i = 0; i < offered.parts.size(); ++i)
        is_direct &= (wanted.native_mask >> i & 1) || offered.parts[i] == wanted.shape->parts[i];
    const tn_fn direct = wanted.native_mask == 0 ? found.callable.typed() : found.native.call;
    return {is_direct ? direct
                      : layout.adapters.get(*wanted.shape, wanted.native_mask, found.callable),
            layout.members.offset_of(found.level)};
}

tn_slot match_method(const Layout& layout, const tn_table& table, const tn_view& view,
                     const tn_view::Method& wanted) {
    constexpr const char* remedy = "build both against the same header";
    const tn_table::Entry* const found = table.find(wanted.name);
    if (!found && wanted.optional) return {};
    if (!found)
        fail(TN_MISMATCH, "method {} is missing from the plugin, and is used in {}; {}",
             wanted.name, users_of(view), remedy);
    const Shape& offered = found->callable.shape();
    if (is_callable_as(offered, *wanted.shape)) return slot_for(layout, *found, wanted);
    if (offered.brief() == wanted.shape->brief())
        fail(TN_MISMATCH, "method {} differs between the plugin and {}: {}; {}", wanted.name,
             users_of(view), why_not_convertible(offered, *wanted.shape, Rules::Call), remedy);
    fail(TN_MISMATCH, "method {} is {} in the plugin and {} in {}; {}", wanted.name,
         offered.brief(), wanted.shape->brief(), users_of(view), remedy);
}

std::string cannot_use(const Layout& layout, const tn_view& view) {
    return fmt::format("cannot use {} as {}", layout.definition().label, text_of(view.interface));
}

} // namespace

std::vector<tn_slot> tn_view::match(const Layout& layout, std::size_t level) const {
    std::vector<tn_slot> slots;
    slots.reserve(methods.size());
    const Layout& ancestor = layout.ancestor(level);
    const tn_table* const table = ancestor.members.table(interface);
    if (!table) refuse(ancestor);
    explain([&] { return cannot_use(ancestor, *this); },
            [&] {
                for (const Method& method : methods)
                    slots.push_back(match_method(layout, *table, *this, method));
            });
    return slots;
}

tn_slot tn_view::try_match(const Layout& layout, std::size_t level,
                           const Method& method) const noexcept {
    const tn_table* const table = layout.ancestor(level).members.table(interface);
    const tn_table::Entry* const found = table ? table->find(method.name) : nullptr;
    tn_slot slot{};
    guard(nullptr, [&] {
        if (found && is_callable_as(found->callable.shape(), *method.shape))
            slot = slot_for(layout, *found, method);
    });
    return slot;
}

bool tn_view::is_used_only_in(const std::vector<linker::Extent>& extents) const noexcept {
    Views& views = immortal<Views>();
    const Lock lock(views.mutex);
    for (auto each = views.users.lower_bound({this, 0});
         each != views.users.end() && each->first == this; ++each)
        if (std::ranges::none_of(extents, [&](auto code) { return code.contains(each->second); }))
            return false;
    return true;
}

void tenon::core::name_user_of_views(linker::Extent code, const std::string& name) {
    Views& views = immortal<Views>();
    const Lock lock(views.mutex);
    views.names[code.end] = {code.begin, name};
}

void tenon::core::forget_user_of_views(linker::Extent code) noexcept {
    Views& views = immortal<Views>();
    const Lock lock(views.mutex);
    views.names.erase(code.end);
    std::erase_if(views.users, [&](const auto& each) { return code.contains(each.second); });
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
    const auto caller = reinterpret_cast<std::uintptr_t>(__builtin_return_address(0));
    return guard(error, [&] {
        require(view, "the view") =
            &intern_view(require_descriptor(desc, "the view's descriptor"), caller);
    });
}
