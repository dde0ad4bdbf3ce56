// The class of tests/package/contract/tally.cpp, as a plugin for POCO. Only its compiling is timed.
#include <cstdint>
#include <stdexcept>
#include <string>

#include <Poco/ClassLibrary.h>

namespace demo {

class Counter {
public:
    virtual ~Counter() = default;
    virtual std::int64_t add(std::int64_t times) = 0;
    virtual std::string describe() const = 0;
};

} // namespace demo

struct Tally : demo::Counter {
    std::int64_t count = 0;
    std::int64_t step = 1;

    std::int64_t add(std::int64_t times) override {
        if (times < 0) throw std::invalid_argument("times is negative");
        return count += times * step;
    }
    std::string describe() const override { return VERSION " counts " + std::to_string(count); }
};

// clang-format off
POCO_BEGIN_MANIFEST(demo::Counter)
    POCO_EXPORT_CLASS(Tally)
POCO_END_MANIFEST
// clang-format on
