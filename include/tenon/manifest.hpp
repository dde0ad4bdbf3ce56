// Manifest, which reads the description stored in a plugin's file. Nothing here runs the plugin's
// code or needs a runtime.
#pragma once

#include <tenon/detail/handle.hpp>
#include <tenon/listing.hpp>
#include <tenon/manifest.h>

namespace tenon {

// One entry of a manifest, such as {"NEEDS", "zoo", ">=2"}. The records of a type's members follow
// the type's own record, {"TYPE", name}.
struct Record {
    std::string kind;
    std::string name;
    std::string detail;
};

// Something in a plugin's file that may keep the plugin mapped after an unload.
struct Hazard {
    std::string text;
    std::string remedy;
};

struct Change {
    tn_effect effect;
    std::string type; // The changed type; empty for a change to the plugin as a whole.
    std::string text;
};

// The description stored in a plugin's file. It is immutable, and any thread may use it.
class Manifest {
public:
    // Reads the manifest of the file at `path`. Checks the file as a load does, with the same
    // errors.
    explicit Manifest(detail::Name path) {
        tn_manifest* read = nullptr;
        checked(tn_manifest_read, path.c_str(), &read);
        manifest_ = Handle(read);
    }

    std::string name() const { return tn_manifest_name(handle()); }
    std::string version() const { return tn_manifest_version(handle()); }

    TENON_DETAIL_ON_DEMAND
    std::vector<Record> records() const {
        return detail::collect<Record, tn_record>(
            [](const tn_record* each) { return Record{each->kind, each->name, each->detail}; },
            tn_manifest_records, handle());
    }

    TENON_DETAIL_ON_DEMAND
    std::vector<Hazard> hazards() const {
        return detail::collect<Hazard, tn_hazard>(
            [](const tn_hazard* each) { return Hazard{each->text, each->remedy}; },
            tn_manifest_hazards, handle());
    }

    // Lists, type by type, what would change if this plugin replaced `old`.
    TENON_DETAIL_ON_DEMAND
    std::vector<Change> changes_from(const Manifest& old) const {
        return detail::collect<Change, tn_change>(
            [](const tn_change* each) { return Change{each->effect, each->type, each->text}; },
            tn_manifest_changes_from, handle(), old.handle());
    }

    // Lists what would change in the plugin at `index`, if each plugin in `next` replaced the one
    // at the same index in `old` in one joint reload.
    TENON_DETAIL_ON_DEMAND
    static std::vector<Change> joint_changes(const std::vector<Manifest>& next,
                                             const std::vector<Manifest>& old, std::size_t index) {
        if (next.size() != old.size())
            throw Error(TN_INVALID_ARGUMENT, "each old plugin needs one new plugin");
        const auto all =
            detail::make_vector<const tn_manifest*>(next.size() + old.size(), [&](std::size_t i) {
                return (i < next.size() ? next[i] : old[i - next.size()]).handle();
            });
        return detail::collect<Change, tn_change>(
            [](const tn_change* each) { return Change{each->effect, each->type, each->text}; },
            tn_manifest_joint_changes, all.data(), all.data() + next.size(), next.size(), index);
    }

    // Returns true if no change from `old` has the effect TN_EFFECT_BREAKS.
    TENON_DETAIL_ON_DEMAND
    bool can_replace(const Manifest& old) const {
        for (const Change& each : changes_from(old))
            if (each.effect == TN_EFFECT_BREAKS) return false;
        return true;
    }

    // Returns the pointer for the C API, without passing on ownership.
    tn_manifest* handle() const noexcept TN_DETAIL_LIFETIMEBOUND { return manifest_.get(); }

private:
    using Handle = detail::Counted<tn_manifest, tn_manifest_retain, tn_manifest_release>;

    Handle manifest_;
};

} // namespace tenon
