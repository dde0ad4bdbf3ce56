// Writes the snapshot of an old process: one value with all that a reload takes to the new process.
//
// The snapshot lists the plugins' objects that move, and the plain objects, queues, groups, timers
// and data sources that those lead to. Each has its state, its place in the tree and its queue. The
// connections and the plugins' statics follow. isolation/arrival.cpp reads it.
#pragma once

#include <deque>

#include "dispatch/held_queues.hpp"
#include "dispatch/suspension_log.hpp"
#include "isolation/survey.hpp"
#include "object/state_access.hpp"
#include "signal/connection.hpp"
#include "source/source.hpp"

namespace tenon::core {

// Returns a text that is the same in both processes if a C++ handle, such as a Type, means the same
// in both. It is empty for an empty handle.
std::string identity_of_handle(const Place& handle);

// Use this only behind the closed gates, with the objects stopped.
class SnapshotWriter {
public:
    SnapshotWriter(tn_runtime& runtime, const Instructions& instructions, const HeldQueues& held)
        : runtime_(runtime), instructions_(instructions), held_(held) {}

    // Reads the state of an object that moves, which runs its getters and its save hooks. A second
    // call for the same object replaces what the first has read.
    void read_state(Object& object);
    bool has(const Object& object) const noexcept { return indices_.contains(&object); }

    // Reads everything else, and returns the snapshot. The first two arguments have watched the
    // stop hooks, and `changes` has sentences for the reload's report.
    OwnedValue finish(const Source::Handover& handover, const SuspensionLog& suspensions,
                      const std::vector<OwnedValue>& changes);

    // Call this once the new process has taken over. It ends the connections and the timers that
    // the new process has now, so that they do not act twice.
    void retire() noexcept;

private:
    struct Listed {
        OwnedValue object;
        MapBuilder state{};
    };

    std::size_t list(tn_object& object);
    void list_objects_in(tn_value value);
    OwnedValue read_items(const Lineage& lineage, const Layout* layout, void* state,
                          const std::set<std::size_t>& unwanted, const std::string& owner);
    OwnedValue read_item(const ItemAccess& item, void* state);
    OwnedValue describe(std::size_t index);
    void describe_dispatch_object(Object& object, MapBuilder& out);
    std::vector<OwnedValue> phases_of(const Object& object);
    void check_suspensions(const SuspensionLog& log) const;
    std::uint32_t held_suspensions(tn_object& object) const noexcept;
    std::vector<OwnedValue> members_of(const Object& object);
    std::size_t add_connection(tn_connection& connection);
    void add_connections_of(const Object& object);

    tn_runtime& runtime_;
    const Instructions& instructions_;
    const HeldQueues& held_;
    std::deque<Listed> objects_;
    std::map<const Object*, std::vector<Source::Phase>> ended_phases_;
    std::map<const tn_object*, std::size_t> indices_;
    std::vector<SharedPtr<tn_connection>> connections_;
    std::map<const tn_connection*, std::size_t> connection_indices_;
    // These connections are held by members, and give way to those that the new constructors make.
    std::set<const tn_connection*> replaced_;
};

} // namespace tenon::core
