// A description tells another process what a type's objects can do, so that it can make proxies for
// them. It is a run of records, as a manifest is, with each ancestor before its children.
#pragma once

#include <set>

#include "type/layout.hpp"

namespace tenon::core {

class DescriptionWriter {
public:
    // Adds a built type, and those of its ancestors that have not been added yet.
    void add(const Layout& layout);

    // Adds a type that cannot be built, as if it had no members.
    void add_name(const tn_type& type);

    const std::string& text() const noexcept { return text_; }

private:
    void add_level(const Layout& level);
    void add_methods(const Layout& level);
    void add_property(const Property& property);
    void add_member(tn_member_kind kind, std::string_view name = {}, std::string_view detail = {},
                    std::string_view description = {});
    void add_record(std::string_view kind, std::string_view name, std::string_view detail);

    std::string text_;
    std::set<std::string_view> added_;
};

// Returns the name and the plugin of the last type in a description.
std::pair<std::string, std::string> last_described_type(std::string_view description);

// Returns a definition of proxies for each type in a description, which need not be well-formed.
//
// If `plugin` is not empty, the description is that of an isolated plugin, whose own types are then
// listed under their names. All other types are unlisted, within `scope`.
Definitions read_description(std::string_view description, const std::string& plugin,
                             const std::string& scope);

} // namespace tenon::core
