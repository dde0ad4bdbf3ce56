// The half of a runtime that knows nothing of plugin files.
#pragma once

#include <list>
#include <map>
#include <mutex>

#include "base/failure.hpp"
#include "base/turn.hpp"
#include "object/code/work.hpp"
#include "object/types/registry.hpp"

namespace tenon::core {
class HelperTable;
}

struct tn_runtime : tenon::core::Counted, tenon::core::Registry, tenon::core::Executor {
    using OwnedValue = tenon::core::OwnedValue;
    using Shape = tenon::core::Shape;

    tn_runtime() : Registry(*this) {}

    // Registers the built-in types, with those of higher layers, and the host's. Close the runtime
    // if it fails.
    void open(const tenon::core::Definitions& built_in);
    virtual void close() noexcept;

    TN_INLINE const tn_type& find(std::string_view name) {
        if (const tn_type* const found = sole(name); TN_LIKELY(found)) return *found;
        look_around();
        return search(name, std::nullopt);
    }

    // Takes in the host's new exports, and the plugins that have not been asked for. False if there
    // were none.
    bool look_around() {
        const bool has_new_exports = add_host_types();
        return discover() || has_new_exports;
    }

    // Loads the type's plugin if the catalogue offers it. False if the type cannot be had.
    bool provide(const tn_type& type);

    // Loads it from the catalogue, for the sake of the type or helper `wanted`.
    virtual void load_on_demand(const std::string& plugin, std::string_view wanted) = 0;

    virtual tenon::core::HelperTable& helpers() noexcept = 0;

    // The owner of the host's exports. Fails once the runtime is closed.
    tenon::core::SharedPtr<tenon::core::Owner> host();

    // Runs the exports that the host has queued since the last time. False if there were none.
    bool add_host_types();
    const tn_type& add_host_type(std::shared_ptr<const tenon::core::Definition> definition);

    // Enters the class that `heir` means by that name: one of its own binary, or else of another.
    // Null if there is none.
    tn_frame* enter_base(const tenon::core::Class& heir, std::string_view name,
                         bool any_will_do = false);

    // These give objects, or none.
    OwnedValue root();
    OwnedValue error_handler();
    OwnedValue find_transform(tn_value from, const Shape& to);

    void set_error_handler(OwnedValue function);
    void set_transform(const Shape& call, OwnedValue function);

protected:
    virtual bool discover() = 0;

    // The first step of closing, so that the objects go while their plugins are loaded.
    void release_root() noexcept;

private:
    std::vector<tenon::core::Class*> add_host_types(const tenon::core::Definitions& definitions);
    void require_open() const;

    tenon::core::Turnstile exporting_;
    const tn_export* last_host_export_ = nullptr;
    struct PendingExport {
        const tn_export* entry;
        std::size_t helpers_added = 0;
    };
    std::list<PendingExport> pending_exports_;

    std::mutex mutex_;
    tenon::core::SharedPtr<tenon::core::Owner> host_; // Null once closed.
    OwnedValue root_;
    bool has_had_root_ = false;
    OwnedValue error_handler_;
    std::map<tn_shape, OwnedValue> transforms_;
};

namespace tenon::core {

// For an error that has no caller to go to. `runtime` may be null.
void report_unhandled(tn_runtime* runtime, std::string_view subject,
                      const Failure& failure) noexcept;

// Runs `body`, and reports its error so, as one of `subject()`.
template <class Subject, class Body>
void run_unattended(tn_runtime* runtime, Subject subject, Body body) noexcept {
    tn_error* error = nullptr;
    if (guard(&error, body) == TN_OK) return;
    const Failure failure(error);
    if (guard(nullptr, [&] { report_unhandled(runtime, subject(), failure); }) != TN_OK)
        report_unhandled(runtime, "work without a caller", failure);
}

} // namespace tenon::core
