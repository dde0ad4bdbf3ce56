/* Helper-heavy loops: ecall/mret round trips, then CSR reads and writes. */
#include "board.h"

#ifndef ECALLS
#define ECALLS 2000000
#endif
#ifndef CSR_ROUNDS
#define CSR_ROUNDS 2000000 /* four accesses each */
#endif

/* Counts the trap in a0 and resumes after the ecall; clobbers t0.
   One round trip is ecall, three CSR accesses and mret. */
void ecall_handler(void);
__asm__(".pushsection .text\n"
        ".balign 4\n"
        "ecall_handler:\n"
        "    csrr t0, mcause\n"
        "    addi t0, t0, -11\n" /* environment call from M-mode */
        "    bnez t0, 1f\n"
        "    csrr t0, mepc\n"
        "    addi t0, t0, 4\n"
        "    csrw mepc, t0\n"
        "    addi a0, a0, 1\n"
        "    mret\n"
        "1:  j stray_trap\n"
        ".popsection\n");

static u64 run_ecalls(void) {
    register u64 count __asm__("a0") = 0;
    for (i64 i = 0; i < ECALLS; i++) __asm__ volatile("ecall" : "+r"(count)::"t0", "memory");
    return count;
}

int main(void) {
    csr_write(mtvec, ecall_handler);
    u64 ecalls = run_ecalls();
    print_dec("ecalls", ecalls);

    u64 sum = 0, accesses = 0;
    for (i64 i = 0; i < CSR_ROUNDS; i++) {
        csr_write(mscratch, sum + (u64)i);
        sum = sum * 31 + csr_read(mscratch);
        csr_write(mscratch, sum >> 7);
        sum ^= csr_read(mscratch);
        accesses += 4;
    }
    print_dec("csr_accesses", accesses);
    print_hex("csr_checksum", sum);
    return ecalls != ECALLS;
}
