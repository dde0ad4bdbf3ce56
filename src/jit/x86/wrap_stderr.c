// Debian's libasmjit.a reads `stderr` as only a program may. Linked with --wrap=stderr, it reads
// this copy, which lies in the library.
#include <stdio.h>

// NOLINTBEGIN(*-reserved-identifier, *-identifier-naming)
extern FILE* __real_stderr;
__attribute__((visibility("hidden"))) FILE* __wrap_stderr;
// NOLINTEND(*-reserved-identifier, *-identifier-naming)

__attribute__((constructor)) static void copy_stderr(void) { __wrap_stderr = __real_stderr; }
