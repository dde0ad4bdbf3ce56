// A reload reads a thread's `syscall` file in /proc to learn whom a hook is joining. qemu-user
// passes that file through, so it shows x86-64's number for futex. This gives it AArch64's number
// instead.
#define _GNU_SOURCE // NOLINT(*-reserved-identifier)
#include <string.h>

#include <sys/syscall.h>
#include <unistd.h>

ssize_t read(int descriptor, void* buffer, size_t size) {
    const ssize_t count = syscall(SYS_read, descriptor, buffer, size);
    if (count >= 6 && memcmp(buffer, "202 0x", 6) == 0) memcpy(buffer, " 98", 3);
    return count;
}
