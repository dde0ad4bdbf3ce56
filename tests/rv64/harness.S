# Runs `cases`, logs each trap and goes on after it, and prints the data. tp belongs to this file.
        .equ    LOG_END, 16             # Offsets from tp, after two saved registers.
        .equ    RESUME, 24              # Where to go on after a fetch has failed.

        .globl  main
main:   la      tp, state
        la      t0, log
        sd      t0, LOG_END(tp)
        la      t0, trap
        csrw    mtvec, t0
        tail    cases

        .macro  record, value
        ld      t1, LOG_END(tp)
        sd      \value, 0(t1)
        addi    t1, t1, 8
        sd      t1, LOG_END(tp)
        .endm

        .balign 4
trap:   sd      t0, 0(tp)
        sd      t1, 8(tp)
        .irp    name, mepc, mtval, mcause
        csrr    t0, \name
        record  t0
        .endr
        addi    t1, t0, -1
        ld      t0, RESUME(tp)
        beqz    t1, 1f
        csrr    t0, mepc
        lhu     t1, 0(t0)
        addi    t0, t0, 2
        not     t1, t1
        andi    t1, t1, 3
        bnez    t1, 1f
        addi    t0, t0, 2
1:      csrw    mepc, t0
        ld      t0, 0(tp)
        ld      t1, 8(tp)
        mret

# Ends a case: its registers go to the log.
        .macro  keep_registers
        sd      t1, 8(tp)
        ld      t1, LOG_END(tp)
        .irp    n, 1,2,3,5,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        sd      x\n, 8*\n(t1)
        .endr
        ld      t0, 8(tp)
        sd      t0, 8*6(t1)
        addi    t1, t1, 256
        sd      t1, LOG_END(tp)
        .endm

print:  la      a0, memory
        ld      a1, LOG_END(tp)
        li      a2, 0x10000000
        la      a5, digits
1:      ld      a3, 0(a0)
        li      a4, 16
2:      srli    t0, a3, 60
        slli    a3, a3, 4
        add     t0, t0, a5
        lbu     t0, 0(t0)
        sb      t0, 0(a2)
        addi    a4, a4, -1
        bnez    a4, 2b
        li      t0, '\n'
        sb      t0, 0(a2)
        addi    a0, a0, 8
        bltu    a0, a1, 1b
        li      a0, 0
        tail    finish

digits: .ascii  "0123456789abcdef"

        .bss
        .balign 4096
state:  .zero   3584                    # So that `memory` spans two pages.
memory: .zero   1024
log:    .zero   1 << 20
        .text
