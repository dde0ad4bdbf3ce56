// The smallest plugin whose reload converts a map and hands over a kept member.
#include <map>

#include <tenon/tenon.hpp>

namespace {

struct Store {
    void put(const std::string& key) {
        buffer = key;
        ++counts[key];
    }
    bool has(const std::string& key) const { return buffer == key && counts.at(key) == 1; }

    std::map<std::string, std::conditional_t<VERSION == 1, int, std::int64_t>> counts;
    std::string buffer;
    TENON_STATE(TENON_KEEP(buffer));
};

} // namespace

TENON_PLUGIN("store", VERSION == 1 ? "1" : "2");
TENON_EXPORT(tenon::type<Store>("test.Store")
                 .method<&Store::put>("put")
                 .method<&Store::has>("has")
                 .reloadable());
