#include "object/registry.hpp"

#include <algorithm>
#include <unordered_set>

#include <fmt/format.h>

#include "base/suggest.hpp"
#include "object/class.hpp"
#include "object/function.hpp"

using namespace tenon::core;

namespace {

// The reloading thread also sees the types that the new code adds.
bool is_visible(const tn_type& type, std::optional<std::string_view> plugin) {
    if (plugin && type.plugin != *plugin) return false;
    return type.current.load() ||
           (this_thread && this_thread->incoming && this_thread->incoming->contains(&type));
}

// Call with the names locked.
void set_current(tn_type& type, Class* current) noexcept {
    type.current = current;
    const tn_type* loaded = nullptr;
    std::size_t count = 0;
    for (const tn_type& namesake : type.name.types) {
        if (!namesake.current.load()) continue;
        loaded = &namesake;
        ++count;
    }
    type.name.sole = count == 1 ? loaded : nullptr;
}

[[noreturn]] void ambiguous(std::string_view name, const std::vector<const tn_type*>& types) {
    std::vector<std::string> sources;
    sources.reserve(types.size());
    for (const tn_type* type : types)
        sources.push_back(type->plugin.empty() ? "the host" : "plugin " + type->plugin);
    fail(TN_AMBIGUOUS, "{} is a type of {}; ask the plugin that you mean for it", name,
         fmt::to_string(fmt::join(sources, " and of ")));
}

} // namespace

const tn_type& tn_runtime::search(std::string_view name, std::optional<std::string_view> plugin) {
    if (!plugin) add_host_types();
    const std::lock_guard lock(names_mutex_);
    std::vector<const tn_type*> visible;
    if (const TypeName* found = find_named(index_, name))
        for (const tn_type& type : found->types)
            if (is_visible(type, plugin)) visible.push_back(&type);
    if (visible.empty()) not_found(name, plugin);
    if (visible.size() > 1) ambiguous(name, visible);
    return *visible.front();
}

void tn_runtime::not_found(std::string_view name, std::optional<std::string_view> plugin) const {
    if (closed_) fail(TN_WRONG_STATE, "cannot find {}: the runtime is closed", name);
    std::vector<std::string_view> known;
    for (const TypeName& other : names_) {
        for (const tn_type& type : other.types) {
            if (is_visible(type, plugin)) known.push_back(other.name);
            if (other.name == name && plugin.value_or(type.plugin) == type.plugin)
                fail(TN_NOT_FOUND, "{} was a type of plugin {}, but is not loaded now", name,
                     type.plugin);
        }
    }
    if (plugin)
        fail(TN_NOT_FOUND, "plugin {} has no type {}{}", *plugin, name, suggest(name, known));
    fail(TN_NOT_FOUND, "there is no type {}{}", name, suggest(name, known));
}

tn_type& tn_runtime::type_for(std::string_view name, std::string_view plugin) {
    const std::lock_guard lock(names_mutex_);
    TypeName* found = find_named(index_, name);
    if (!found) index_.insert(*(found = &names_.emplace_back(name)));
    const auto known = std::ranges::find(found->types, plugin, &tn_type::plugin);
    return known != found->types.end() ? *known : found->types.emplace_back(*this, *found, plugin);
}

std::vector<Class*> tn_runtime::stage(Owner& owner, std::string_view plugin,
                                      const Definitions& definitions) {
    std::unordered_set<const tn_type*> seen;
    std::vector<Class*> classes;
    for (const std::shared_ptr<const Definition>& definition : definitions) {
        tn_type& type = type_for(definition->name, plugin);
        if (!seen.insert(&type).second || (plugin.empty() && type.current.load()))
            fail(TN_ALREADY_EXISTS, "{} is exported twice", definition->label);
        classes.push_back(&owner.add(definition, &type));
    }
    return classes;
}

void tn_runtime::publish(const Owner* outgoing, const Owner* incoming) noexcept {
    const auto for_each_class = [](const Owner* owner, auto visit) {
        if (!owner) return;
        for (const auto& [gate, each] : owner->classes())
            if (each->type) visit(*each, each->type->current.load());
    };
    const std::lock_guard lock(names_mutex_);
    // A class that has moved to `incoming` stays current, so reloads do not pile up classes.
    for_each_class(incoming, [&](Class& each, const Class* current) {
        if (!current || &current->owner() != incoming) set_current(*each.type, &each);
    });
    for_each_class(outgoing, [](Class& each, const Class* current) {
        if (current == &each) set_current(*each.type, nullptr);
    });
}

void tn_runtime::add_host_types() {
    const std::lock_guard lock(host_mutex_);
    while (const tn_export* entry =
               closed_ ? nullptr : Module::host().next_export(last_host_export_)) {
        if (!host_) host_ = SharedPtr<Owner>::make(this);
        last_host_export_ = entry;
        Definitions definitions;
        run_export(*entry, "the host", definitions);
        const std::vector<Class*> classes = stage(*host_, {}, definitions);
        const std::lock_guard names_lock(names_mutex_);
        for (Class* added : classes) set_current(*added->type, added);
    }
}

void tn_runtime::close() noexcept {
    SharedPtr<Owner> host;
    {
        const std::lock_guard lock(host_mutex_);
        closed_ = true;
        host = std::move(host_);
    }
    if (!host) return;
    publish(host.get(), nullptr);
    host->withdraw();
    Owner::collect();
}

void tn_runtime_close(tn_runtime* runtime) noexcept {
    if (runtime) runtime->close();
}

tn_runtime* tn_runtime_retain(tn_runtime* runtime) noexcept {
    if (runtime) runtime->retain();
    return runtime;
}

void tn_runtime_release(tn_runtime* runtime) noexcept {
    if (runtime) runtime->release();
}

tn_runtime* tn_runtime_current() noexcept {
    if (const Object* object = running_object()) return Class::of(*object).runtime;
    const tn_frame* const frame = innermost_frame();
    return frame ? Class::of(frame->gate).runtime : nullptr;
}

tn_status tn_runtime_find_type(tn_runtime* runtime, const char* name, const tn_type** type,
                               tn_error** error) noexcept {
    return guard(error, [&] {
        require(type, "the type") =
            &require(runtime, "the runtime").find(&require(name, "the name"));
    });
}

const char* tn_type_name(const tn_type* type) noexcept {
    return type ? type->name.name.c_str() : "";
}

tn_runtime* tn_type_runtime(const tn_type* type) noexcept {
    return type ? &type->runtime : nullptr;
}
