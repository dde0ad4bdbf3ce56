// Calls from Python. python/loops.py does the work, in one process for each binding.
#include "program.hpp"
#include "rows.hpp"

namespace bench {
namespace {

Row python_row(const char* name, const char* work) {
    const auto loop = [work](const char* binding) {
        const char* const script = SOURCE_ROOT "/bench/python/loops.py";
        return loop_in_program({PYTHON, "-B", script, BUILD_ROOT, binding, work});
    };
    return {name,
            loop("tenon"),
            {{"nanobind", loop(NANOBIND_PEER)},
             {"pybind11", loop(PYBIND11_PEER)},
             {"PyGObject", loop(GOBJECT_PEER)}}};
}

} // namespace

Row python_call() { return python_row("python_call", "call"); }
Row python_property() { return python_row("python_property", "property"); }

} // namespace bench
