#include <pybind11/pybind11.h>

#include "counter.hpp"

PYBIND11_MODULE(with_pybind11, module) { // NOLINT: the macro defines names and casts of its own.
    pybind11::class_<bench::Counter>(module, "Counter")
        .def(pybind11::init<>())
        .def("add", &bench::Counter::add)
        .def_readwrite("value", &bench::Counter::value);
}
