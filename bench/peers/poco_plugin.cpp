// The default manifest has one class; "Many" has 1,000 names for it.
#include <cstdio>

#include <Poco/ClassLibrary.h>

#include "poco_base.hpp"

namespace {

struct Small : bench::poco::Base {
    int value = 0;
};

} // namespace

// clang-format off
POCO_BEGIN_MANIFEST(bench::poco::Base)
    POCO_EXPORT_CLASS(Small)
POCO_END_MANIFEST

POCO_BEGIN_NAMED_MANIFEST(Many, bench::poco::Base)
    static char names[1000][16];
    for (unsigned i = 0; i < 1000; ++i) {
        std::snprintf(names[i], sizeof names[i], "BenchSmall%04u", i);
        POCO_EXPORT_INTERFACE(Small, names[i])
    }
POCO_END_MANIFEST
// clang-format on
