// The new process's part in the reload of an isolated plugin. It builds the objects that the old
// process's image lists; see image_writer.hpp. If anything fails, the host ends this process, so
// nothing here needs undoing.
#pragma once

#include "isolation/survey.hpp"
#include "reload/carry.hpp"
#include "reload/statics.hpp"

namespace tenon::core {

class NewProcess {
public:
    // Gives the statics their values, runs the plugin's init hook, and builds the objects without
    // starting them. `image` is none if the old process has died.
    NewProcess(tn_plugin& isolated, tn_value image);

    // Returns the new objects, in the image's order, and the sentences for the reload's report.
    OwnedValue outcome() const;

    // Starts the objects, oldest first, and then the timers.
    void start() const;

    // Returns the new objects.
    std::vector<tn_object*> objects() const;

private:
    struct Arriving {
        tn_value entry; // The image's map for the object.
        OwnedValue made{};
        bool is_being_made = false;
    };

    void write_statics(bool with_objects);
    bool has_arriving_object(tn_value value) const;
    OwnedValue translate(tn_value value);
    tn_object* translate_handle(tn_value entry, const char* key);
    void make(Arriving& arriving);
    const Survey::MovingType& type_of(tn_value entry) const;
    OwnedValue make_object(tn_value entry);
    OwnedValue make_queue(tn_value entry);
    OwnedValue make_timer(tn_value entry);
    void carry(const Arriving& arriving);
    void add_members(const Arriving& arriving);
    void connect();
    void give_handles(const Arriving& arriving) const;

    tn_runtime& runtime_;
    const OwnedValue image_;
    const Survey survey_;
    const OldCode no_old_code_;
    std::map<std::string, StaticsMove> statics_;
    std::map<const tn_type*, StateCarrier> carriers_;
    std::vector<Arriving> objects_;
    // Maps the proxy for each old object to its index in `objects_`.
    std::map<const tn_object*, std::size_t> indices_;
    std::vector<SharedPtr<tn_connection>> connections_;
    std::list<OwnedValue> translated_;
};

} // namespace tenon::core
