// Preprocessor tools for TENON_INTERFACE, TENON_STRUCT and TENON_ENUM.
#pragma once

#include <tenon/detail/note.h>

// Applies `macro` to each of up to 256 items. A macro cannot recurse, so each step leaves the next
// step unexpanded, and the SCAN macros force the rescans that expand one more step each.
#define TENON_DETAIL_EACH(macro, ...) \
    __VA_OPT__(TENON_DETAIL_SCAN_256(TENON_DETAIL_STEP(macro, __VA_ARGS__)))
#define TENON_DETAIL_STEP(macro, item, ...) \
    macro(item) __VA_OPT__(TENON_DETAIL_NEXT TENON_DETAIL_LATER(macro, __VA_ARGS__))
#define TENON_DETAIL_NEXT() TENON_DETAIL_STEP
#define TENON_DETAIL_LATER(...) ()(__VA_ARGS__)
#define TENON_DETAIL_SCAN_256(...) \
    TENON_DETAIL_SCAN_64(TENON_DETAIL_SCAN_64(TENON_DETAIL_SCAN_64(__VA_ARGS__)))
#define TENON_DETAIL_SCAN_64(...) \
    TENON_DETAIL_SCAN_16(         \
        TENON_DETAIL_SCAN_16(TENON_DETAIL_SCAN_16(TENON_DETAIL_SCAN_16(__VA_ARGS__))))
#define TENON_DETAIL_SCAN_16(...) \
    TENON_DETAIL_SCAN_4(TENON_DETAIL_SCAN_4(TENON_DETAIL_SCAN_4(TENON_DETAIL_SCAN_4(__VA_ARGS__))))
#define TENON_DETAIL_SCAN_4(...) \
    TENON_DETAIL_SCAN_1(TENON_DETAIL_SCAN_1(TENON_DETAIL_SCAN_1(TENON_DETAIL_SCAN_1(__VA_ARGS__))))
#define TENON_DETAIL_SCAN_1(...) __VA_ARGS__

// Expands to `macro(name, false)` if `item` is `name`, and to `macro(name, true)` if it is
// `(name)`.
#define TENON_DETAIL_MARKED(macro, item) \
    TENON_DETAIL_PICK(macro, TENON_DETAIL_PROBE item, item, false, )
#define TENON_DETAIL_PROBE(name) ~, name, true
#define TENON_DETAIL_PICK(...) TENON_DETAIL_PICK_NOW(__VA_ARGS__)
#define TENON_DETAIL_PICK_NOW(macro, probe, name, marked, ...) macro(name, marked)
