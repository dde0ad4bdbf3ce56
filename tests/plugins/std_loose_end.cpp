// The same through the standard library.
#include <locale>
#include <thread>

#include <tenon/export.hpp>

#include "journal.h"

namespace {

struct Comma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
};

template <bool IsThread> void set_up() {
    if constexpr (IsThread)
        std::thread([] {
            journal("waiting");
            journal("called");
        }).detach();
    else
        std::locale::global(std::locale(std::locale(), new Comma));
}

} // namespace

TENON_PLUGIN("loose_end", "1");
TENON_PLUGIN_INIT(set_up<IS_THREAD>);
