// What a plugin's file says of itself. Nothing here runs its code, or needs a runtime.
#pragma once

#include <tenon/detail/handle.hpp>
#include <tenon/listing.hpp>
#include <tenon/manifest.h>

namespace tenon {

// One fact, such as {"NEEDS", "zoo", ">=2"}. A type's members follow its record, {"TYPE", name}.
struct Record {
    std::string kind;
    std::string name;
    std::string detail;
};

// Something in the file that may keep it mapped after an unload.
struct Hazard {
    std::string text;
    std::string remedy;
};

struct Change {
    tn_effect effect;
    std::string type; // Empty if it is about the plugin.
    std::string text;
};

// Immutable; any thread may use it.
class Manifest {
public:
    // Refuses a file as a load would.
    explicit Manifest(detail::Name path) {
        tn_manifest* read = nullptr;
        checked(tn_manifest_read, path.c_str(), &read);
        manifest_ = Handle(read);
    }

    std::string name() const { return tn_manifest_name(handle()); }
    std::string version() const { return tn_manifest_version(handle()); }

    std::vector<Record> records() const {
        return detail::collect<Record, tn_record>(
            [](const tn_record* each) { return Record{each->kind, each->name, each->detail}; },
            tn_manifest_records, handle());
    }

    std::vector<Hazard> hazards() const {
        return detail::collect<Hazard, tn_hazard>(
            [](const tn_hazard* each) { return Hazard{each->text, each->remedy}; },
            tn_manifest_hazards, handle());
    }

    // What it would mean to replace `old` with this, by type.
    std::vector<Change> changes_from(const Manifest& old) const {
        return detail::collect<Change, tn_change>(
            [](const tn_change* each) { return Change{each->effect, each->type, each->text}; },
            tn_manifest_changes_from, handle(), old.handle());
    }

    // Whether none of those breaks anything.
    bool can_replace(const Manifest& old) const {
        for (const Change& each : changes_from(old))
            if (each.effect == TN_EFFECT_BREAKS) return false;
        return true;
    }

    // Borrowed, for the C API.
    tn_manifest* handle() const noexcept { return manifest_.get(); }

private:
    using Handle = detail::Counted<tn_manifest, tn_manifest_retain, tn_manifest_release>;

    Handle manifest_;
};

} // namespace tenon
