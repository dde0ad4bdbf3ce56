#include "export/host.hpp"

#include "base/descriptor.hpp"
#include "call/helper_table.hpp"
#include "export/descriptor.hpp"
#include "object/kept.hpp"
#include "type/registry.hpp"

namespace tenon::core {

void Host::open() {
    const Lock lock(mutex_);
    owner_ = SharedPtr<Owner>::make(&runtime);
}

void Host::close() noexcept {
    SharedPtr<Owner> owner;
    {
        const Lock lock(mutex_);
        std::swap(owner, owner_);
    }
    if (!owner) return;
    runtime.get<Registry>().publish({}, owner.get(), nullptr);
    runtime.get<KeptObjects>().release_for({});
    owner->withdraw();
    Owner::collect();
}

SharedPtr<Owner> Host::owner() {
    const Lock lock(mutex_);
    if (!owner_) fail_runtime_closed();
    return owner_;
}

std::vector<Class*> Host::add_types(const Definitions& definitions) {
    const Lock lock(mutex_);
    if (!owner_) fail_runtime_closed();
    std::vector<Class*> classes = add_classes(*owner_, definitions);
    runtime.get<Registry>().publish(classes);
    return classes;
}

// Runs the host's exports that have not run yet, and returns whether it ran any. If an export looks
// a type up, this function is re-entered on the same thread and returns false at once. The export
// then sees only the types of the exports that ran before it.
bool Host::run_new_exports() {
    const Turn turn(exporting_);
    if (!turn) return false;
    const tn_export* last = last_export_;
    std::list<PendingExport> added;
    for (const tn_export* each : exports_after(host_module(), last)) added.push_back({each});
    pending_.splice(pending_.end(), added);
    last_export_ = last;
    if (pending_.empty()) return false;

    Owner* host = nullptr;
    std::optional<Pin> pin; // Keeps `*host` usable even if another thread closes the runtime.
    {
        const Lock lock(mutex_);
        if (!owner_) return false;
        host = owner_.get();
        pin.emplace(*host, TN_HOLDER_CALL, "call");
    }
    while (!pending_.empty()) {
        std::list<PendingExport> next;
        next.splice(next.end(), pending_, pending_.begin());
        Definitions definitions;
        tn_registrar registrar{*host, "the host", definitions, nullptr, next.front().helpers_added};
        tn_error* error = nullptr;
        guard(&error, [&] {
            run_export(*next.front().entry, registrar);
            add_types(definitions);
        });
        next.front().helpers_added = registrar.helpers_added;
        // An export that ran out of memory is put back to be tried again. After any other error it
        // is dropped.
        if (error && error->is_shortage) pending_.splice(pending_.begin(), next);
        if (error) throw Failure(error);
    }
    return true;
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_runtime_add_type(tn_runtime* runtime, tn_module* module, const tn_type_desc* desc,
                              const tn_type** type, tn_error** error) noexcept {
    return guard(error, [&] {
        auto definition = read_descriptor(require_descriptor(desc, "the descriptor"), "the host");
        if (module)
            fail(TN_WRONG_STATE,
                 "cannot add {}: a plugin's types must be in its manifest; export it", desc->name);
        // owner_of_code() is called for its side effect: it keeps the shared library that contains
        // each member's code mapped for ever.
        for (std::size_t i = 0; i < desc->member_count; ++i) {
            const tn_member& member = element(desc->members, desc->member_size, i);
            owner_of_code(nullptr,
                          member.call ? member.call : reinterpret_cast<tn_fn>(member.invoke));
        }
        Host& host = service_of<Host>(runtime);
        host.run_new_exports();
        const tn_type& added = host.add_types({std::move(definition)}).front()->type;
        if (type) *type = &added;
    });
}

tn_status tn_runtime_add_helper(tn_runtime* runtime, tn_module* module, const tn_helper_desc* desc,
                                tn_error** error) noexcept {
    return guard(error, [&] {
        require_descriptor(desc, "the descriptor");
        if (module)
            fail(TN_WRONG_STATE, "a plugin's helpers must be in its manifest; export {}",
                 require_name(desc->name, "a helper's name"));
        // owner_of_code() is called for its side effect: it keeps the shared library that contains
        // the helper's code mapped for ever.
        owner_of_code(nullptr, desc->call);
        Host& host = service_of<Host>(runtime);
        host.run_new_exports();
        runtime->get<HelperTable>().add(*host.owner(), *desc);
    });
}
