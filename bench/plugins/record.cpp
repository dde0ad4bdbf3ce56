// The zeros are overwritten, to make many plugins of one.
#include "adder.hpp"

namespace {

struct Record : bench::Small {
    double weight = 0;
    std::string label;
};

} // namespace

TENON_PLUGIN("record000", "1");
TENON_EXPORT(tenon::type<Record>("Record000")
                 .implements<bench::Adder>()
                 .property<&Record::value>("value")
                 .property<&Record::weight>("weight")
                 .property<&Record::label>("label")
                 .reloadable());
