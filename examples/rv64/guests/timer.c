/* Machine timer and software interrupts. The output does not depend on speed. */
#include "board.h"

#define PERIOD (CLINT_HZ / 1000)
#define NEVER (~0ul)
#define MSTATUS_MIE 0x8
#define MSI 0x8 /* bits of mie and mip */
#define MTI 0x80
#define CAUSE_SOFTWARE 0x8000000000000003
#define CAUSE_TIMER 0x8000000000000007

static volatile u64 ticks, wanted, early, software, last_cause;

__attribute__((interrupt("machine"), aligned(4))) static void handler(void) {
    last_cause = csr_read(mcause);
    if (last_cause == CAUSE_SOFTWARE) {
        CLINT_MSIP = 0;
        software++;
    } else if (last_cause == CAUSE_TIMER) {
        u64 now = CLINT_MTIME;
        if (now < CLINT_MTIMECMP) early++;
        CLINT_MTIMECMP = ++ticks < wanted ? now + PERIOD : NEVER;
    } else {
        finish(2);
    }
}

static void arm(u64 count) {
    ticks = 0;
    wanted = count;
    CLINT_MTIMECMP = CLINT_MTIME + PERIOD;
}

int main(void) {
    CLINT_MTIMECMP = NEVER;
    csr_write(mtvec, handler);
    csr_write(mie, MTI | MSI);

    /* Masked: the interrupt becomes pending but is taken only once enabled. */
    arm(1);
    while (!(csr_read(mip) & MTI)) {
    }
    print_dec("taken_while_masked", ticks);
    csr_set(mstatus, MSTATUS_MIE);
    while (ticks < wanted) {
    }
    print_dec("taken_after_unmask", ticks);
    print_hex("mcause", last_cause);
    print_dec("pending_after_disarm", !!(csr_read(mip) & MTI));

    /* A loop with no CSR or device access: it must still be interrupted. */
    arm(50);
    while (ticks < wanted) {
    }
    print_dec("busy_loop_ticks", ticks);

    /* wfi wakes with mstatus.MIE clear; testing masked avoids a lost wake-up. */
    csr_clear(mstatus, MSTATUS_MIE);
    arm(50);
    while (ticks < wanted) {
        __asm__ volatile("wfi");
        csr_set(mstatus, MSTATUS_MIE);
        csr_clear(mstatus, MSTATUS_MIE);
    }
    print_dec("wfi_ticks", ticks);

    csr_set(mstatus, MSTATUS_MIE);
    CLINT_MSIP = 1;
    while (!software) {
    }
    print_dec("software_interrupts", software);
    print_hex("mcause", last_cause);
    print_dec("early_ticks", early);
    return early != 0;
}
