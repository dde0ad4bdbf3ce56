#include <nanobind/nanobind.h>

#include "counter.hpp"

NB_MODULE(with_nanobind, module) { // NOLINT: the macro defines names and casts of its own.
    // NOLINTNEXTLINE(*-unnecessary-value-param): the macro declares the parameter.
    nanobind::class_<bench::Counter>(module, "Counter")
        .def(nanobind::init<>())
        .def("add", &bench::Counter::add)
        .def_rw("value", &bench::Counter::value);
}
