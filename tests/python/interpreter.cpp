// The program `python`, built with this build's sanitizers.
#include <Python.h>

// Python frees neither its own memory nor its modules' at exit.
extern "C" int __lsan_is_turned_off() {
    return 1;
} // NOLINT(*-reserved-identifier,*-identifier-naming)

int main(int argc, char** argv) { return Py_BytesMain(argc, argv); }
