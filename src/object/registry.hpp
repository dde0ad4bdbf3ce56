// A runtime's type names.
#pragma once

#include <atomic>
#include <deque>
#include <list>
#include <mutex>
#include <optional>
#include <string>

#include <tenon/runtime.h>

#include "base/hash_index.hpp"
#include "object/module.hpp"
#include "object/owner.hpp"

namespace tenon::core {

// The types that share a name.
struct TypeName : Named {
    using Named::Named;

    std::atomic<const tn_type*> sole = nullptr; // Null unless exactly one of them is loaded.
    std::list<tn_type> types;
};

} // namespace tenon::core

struct tn_type {
    tn_type(tn_runtime& of, tenon::core::TypeName& named, std::string_view from)
        : runtime(of), name(named), plugin(from) {}

    // Where new objects come from; null while the type is not loaded. The class may be freed at
    // any moment, unless a frame that names it was pushed while it was still current.
    std::atomic<tenon::core::Class*> current = nullptr;
    tn_runtime& runtime;
    tenon::core::TypeName& name;
    const std::string plugin; // Empty for the host.
};

// The half of a runtime that knows nothing of plugin files.
struct tn_runtime : tenon::core::Counted {
    using Owner = tenon::core::Owner;

    TN_INLINE const tn_type& find(std::string_view name) {
        const tenon::core::TypeName* found = find_named(index_, name);
        const tn_type* sole = found ? found->sole.load(std::memory_order_acquire) : nullptr;
        return TN_LIKELY(sole) ? *sole : search(name, std::nullopt);
    }

    // Among the types of one plugin, or of all.
    const tn_type& search(std::string_view name, std::optional<std::string_view> plugin);

    // Gives `owner` a class for each definition. No name leads to them yet.
    std::vector<tenon::core::Class*> stage(Owner& owner, std::string_view plugin,
                                           const tenon::core::Definitions& definitions);

    // Makes names lead to the classes of `incoming` and none to those of `outgoing`. Either may be
    // null. A name that both have never goes missing.
    void publish(const Owner* outgoing, const Owner* incoming) noexcept;

    // Takes in the types that the host has exported since the last time.
    void add_host_types();

    virtual void close() noexcept;

private:
    tn_type& type_for(std::string_view name, std::string_view plugin);
    [[noreturn]] void not_found(std::string_view name,
                                std::optional<std::string_view> plugin) const;

    tenon::core::HashIndex<tenon::core::TypeName> index_;
    std::mutex names_mutex_;
    std::deque<tenon::core::TypeName> names_;

    std::mutex host_mutex_;
    tenon::core::SharedPtr<Owner> host_;
    const tn_export* last_host_export_ = nullptr;
    std::atomic<bool> closed_ = false;
};
