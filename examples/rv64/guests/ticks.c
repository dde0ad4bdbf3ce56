/* Counts the seconds for ever, asleep in between: something to watch while plugins reload. */
#include "board.h"

#define MTI 0x80

int main(void) {
    csr_write(mie, MTI);
    for (u64 second = 1;; second++) {
        CLINT_MTIMECMP = second * CLINT_HZ;
        while (!(csr_read(mip) & MTI)) __asm__ volatile("wfi");
        print_dec("tick", second);
    }
}
