#include "tree/root.hpp"

#include <tenon/tree.h>

#include "tree/elsewhere.hpp"
#include "tree/node.hpp"
#include "type/allocation.hpp"
#include "type/build.hpp"
#include "type/current_class.hpp"
#include "type/registry.hpp"

namespace tenon::core {
namespace {

// The root's type has no state and no hooks, so allocating the object is all there is to do.
OwnedValue make_root(Registry& registry) {
    const Entry entry(enter_class(registry.search(TN_TYPE_OBJECT, "")));
    build(Class::of(entry));
    Object& root = allocate_object(Class::of(entry));
    root.set_phase(Object::Phase::Live);
    OwnedValue made = OwnedValue::adopt(&root);
    Node& node = attachment<Node>(root);
    const Lock lock(tree_mutex);
    node.is_root = true;
    return made;
}

} // namespace

// Creating the root may block, so it is done without the lock. If two threads both create a root,
// the first to call keep() wins, and the other's object is released.
OwnedValue Root::object() {
    OwnedValue made;
    if (OwnedValue found = keep(made); found.handle()) return found;
    made = make_root(runtime.get<Registry>());
    return keep(made);
}

// Takes `made` as the root if there is none yet, and returns a reference to the root.
OwnedValue Root::keep(OwnedValue& made) {
    const Lock lock(mutex_);
    if (is_closed_) fail_runtime_closed();
    if (!object_.handle()) std::swap(object_, made);
    return OwnedValue::copy(object_.get());
}

void Root::close() noexcept {
    // Declared before the lock, because releasing the tree runs users' code, which must happen
    // after unlocking.
    OwnedValue released;
    const Lock lock(mutex_);
    is_closed_ = true;
    std::swap(object_, released);
}

} // namespace tenon::core

tn_status tn_runtime_root(tn_runtime* runtime, tn_object** root, tn_error** error) noexcept {
    using namespace tenon::core;
    return guard(error, [&] {
        require(root, "the root");
        Root& own = service_of<Root>(runtime);
        // An isolated plugin's objects hang in its host's tree.
        const HostProcess* const host = host_of(*runtime);
        OwnedValue found =
            host ? checked_object(host->ask("find", {text_value(""), text_value("/")}))
                 : own.object();
        *root = found.detach().as.object;
    });
}
