// Lets Debian's libasmjit.a link into a shared library. That archive refers to `stderr` in a way
// that works only in an executable. The linker option --wrap=stderr redirects the references to a
// copy of the pointer inside this library.
#include <stdio.h>

// NOLINTBEGIN(*-reserved-identifier, *-identifier-naming)
extern FILE* __real_stderr;
__attribute__((visibility("hidden"))) FILE* __wrap_stderr;
// NOLINTEND(*-reserved-identifier, *-identifier-naming)

__attribute__((constructor)) static void copy_stderr(void) { __wrap_stderr = __real_stderr; }
