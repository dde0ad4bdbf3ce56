#include <ping.pb.h>

#include <tenon/tenon.hpp>

namespace {

struct User {
    int use() {
        Ping ping;
        ping.set_id(++uses);
        return std::stoi(ping.ShortDebugString().substr(4));
    }

    int uses = 0;
};

} // namespace

TENON_PLUGIN("protobuf", "1");
TENON_EXPORT(tenon::type<User>("User").method<&User::use>("use").reloadable());
