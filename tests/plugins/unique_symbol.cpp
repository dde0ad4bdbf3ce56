#include <tenon/tenon.hpp>

// What GCC makes of any visible inline variable. Spelt out, because Clang never does it.
asm(".data; .globl one_per_process; .type one_per_process, @gnu_unique_object;"
    ".size one_per_process, 4; one_per_process: .long 0; .text");
extern "C" int one_per_process;

struct Thing {
    const int number = ++one_per_process;
};

TENON_PLUGIN("unique_symbol", "1");
TENON_EXPORT(tenon::type<Thing>("test.Thing").property<&Thing::number>("number"));
