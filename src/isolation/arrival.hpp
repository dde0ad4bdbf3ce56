// The new process's part in the reload of an isolated plugin. It builds the objects that the old
// process's snapshot lists; see snapshot_writer.hpp. If anything fails, the host ends this process,
// so nothing here needs undoing.
#pragma once

#include "isolation/survey.hpp"
#include "reload/carry.hpp"
#include "reload/statics.hpp"
#include "source/source.hpp"

namespace tenon::core {

// These read the entries of a snapshot. by_number() returns the entries' indices, ordered by the
// number that each has.
bool is_plugins_object(tn_value entry) noexcept;
std::vector<std::size_t> by_number(std::span<const tn_value> entries);
Watch::Schedule schedule_in(tn_value entry) noexcept;

class NewProcess {
public:
    // Gives the statics their values, runs the plugin's init hook, and builds the objects without
    // starting them. `snapshot` is none if the old process has died.
    NewProcess(tn_plugin& isolated, tn_value snapshot);

    // Returns the new objects, in the snapshot's order, and the sentences for the reload's report.
    OwnedValue outcome() const;

    // Starts the objects, oldest first, and then the timers. An object that a start hook calls is
    // started for that call. The host has subscribed to the objects' signals by now.
    void start() const;

    // Returns the new objects.
    std::vector<tn_object*> objects() const;

private:
    struct Arriving {
        tn_value entry; // The snapshot's map for the object.
        OwnedValue made{};
        bool is_being_made = false;
        // This is set from when the object's items have been copied until its restore hooks run.
        std::optional<StateCarrier::Unfinished> unfinished{};
        bool is_being_restored = false;
    };

    void write_statics(bool with_objects);
    bool has_arriving_object(tn_value value) const;
    OwnedValue translate(tn_value value);
    tn_object* translate_handle(tn_value entry, const char* key);
    void make(Arriving& arriving);
    const Survey::MovingType& type_of(tn_value entry) const;
    OwnedValue make_object(tn_value entry);
    OwnedValue make_queue(tn_value entry);
    OwnedValue make_source(tn_value entry);
    void cancel_constructors_calls(tn_object& target, tn_quark origin);
    void copy_items(Arriving& arriving);
    void add_members(const Arriving& arriving);
    void connect();
    template <class Visit> void visit_handles(Visit visit) const;
    void give_connections() const;
    void check_handles() const;
    std::vector<tn_gate*> gates() const;
    void restore_objects();
    void restore(Arriving& arriving);
    void order_connections() const;
    void start_objects() const;
    void keep_phases() const;

    tn_runtime& runtime_;
    const OwnedValue snapshot_;
    const Survey survey_;
    const OldCode no_old_code_;
    std::map<std::string, StaticsMove> statics_;
    std::map<const tn_type*, StateCarrier> carriers_;
    ForeignDescriptors descriptors_;
    std::vector<Arriving> objects_;
    // Maps the proxy for each old object to its index in `objects_`.
    std::map<const tn_object*, std::size_t> indices_;
    std::vector<SharedPtr<tn_connection>> connections_;
    std::list<OwnedValue> translated_;
    std::exception_ptr failure_; // The first error of a restore hook.
    // The delayed calls that each object's constructor has asked for.
    std::map<const tn_object*, std::vector<ExternalRef<Source>>> constructors_calls_;
};

} // namespace tenon::core
