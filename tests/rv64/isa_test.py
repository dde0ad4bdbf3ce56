"""What the ISA and the board's data sheets say, where QEMU may differ or chance would not reach."""
from machine import MachineTest

PRELUDE = r"""
#include "board.h"
#define CHECK(condition) ((condition) ? (void)0 : (put_str("failed: " #condition "\n"), finish(1)))
#define RUN(code, ...) (cause = -1, ({ __asm__ volatile(".option push; .option norvc;" code "; .option pop" :: __VA_ARGS__ : "t0", "ra", "memory"); }), cause)
static volatile u64 cause, value, where, status;

__attribute__((interrupt("machine"), aligned(4))) static void skip(void) {
    cause = csr_read(mcause), value = csr_read(mtval), where = csr_read(mepc), status = csr_read(mstatus);
    if ((i64)cause < 0) csr_write(mie, 0);
    else if (cause == 1) __asm__ volatile("csrw mepc, ra");
    else csr_write(mepc, where + 4);
}
int main(void) { csr_write(mtvec, skip);
"""


class Isa(MachineTest):
    def holds(self, body, *options, **expectations):
        return self.on_each_engine(self.build(PRELUDE + body + "\nreturn 0; }"), *options, **expectations)

    def test_csrs_keep_only_their_legal_values(self):
        self.holds("""
            CHECK(csr_read(misa) == 0x8000000000001105);
            csr_write(mie, -1); CHECK(csr_read(mie) == 0x888); csr_write(mie, 0);
            csr_write(mstatus, -1); CHECK(csr_read(mstatus) == 0x1888);
            csr_write(mstatus, 0); CHECK(csr_read(mstatus) == 0x1800);
            csr_write(mepc, -1); CHECK(csr_read(mepc) == -2);
            csr_write(mtvec, 2); CHECK(csr_read(mtvec) == (u64)skip);
            csr_write(mhpmcounter3, 5); CHECK(csr_read(mhpmcounter3) == 0);
            CHECK(RUN("csrr t0, satp") == 2 && value == 0x180022f3);
            CHECK(RUN("csrr t0, 0xc82") == 2 && RUN("csrr t0, fcsr") == 2 && RUN("sret") == 2);
            CHECK(RUN("csrw cycle, zero") == 2 && RUN("li t0, 0; csrs mhartid, t0") == 2);
            CHECK(RUN("csrrsi t0, mhartid, 0") == -1);""")

    def test_counters_count_exactly_in_slices_of_any_size(self):
        for size in [16, 17, 500000]:
            self.holds(r"""
                #define COUNT(name, code) ({ u64 a, b; __asm__ volatile("csrr %0," name "; " code "; csrr %1," name : "=&r"(a), "=r"(b) :: "t0", "t1"); b - a; })
                CHECK(COUNT("instret", "") == 1);
                CHECK(COUNT("minstret", "li t0, 1000; 1: addi t0, t0, -1; bnez t0, 1b") == 2002);
                CHECK(COUNT("cycle", "li t0, 100; 1: beqz t0, 2f; addi t0, t0, -1; j 1b; 2:") == 303);
                CHECK(COUNT("instret", "lui t0, 0x10000; lb t0, 7(t0); fence.i; rdtime t0; amoadd.d zero, zero, (sp)") == 6);
                CHECK(COUNT("instret", "lla t0, 1f; csrrw t1, mtvec, t0; ecall; .balign 4; 1: csrw mtvec, t1") == 5);
                u64 read; __asm__ volatile("csrw minstret, %1; csrr %0, minstret" : "=r"(read) : "r"(77)); CHECK(read == 77);
                u64 before = CLINT_MTIME, time = csr_read(time); CHECK(before <= time && time <= CLINT_MTIME);
                """, "--set", f"machine.slice={size}")

    def test_traps_save_and_restore_the_interrupt_enable(self):
        self.holds("""
            csr_set(mstatus, 8); CHECK(RUN("ecall") == 11 && status == 0x1880 && csr_read(mstatus) == 0x1888);
            csr_clear(mstatus, 8); CHECK(RUN("ebreak") == 3 && status == 0x1800 && csr_read(mstatus) == 0x1880);""")

    def test_interrupts_come_at_once_by_priority_and_may_be_vectored(self):
        self.holds("""
            CLINT_MSIP = 1; CHECK(csr_read(mip) == 0x88);
            csr_write(mie, 0x88); CHECK(RUN("wfi") == -1);
            CHECK(RUN("csrsi mstatus, 8") == 0x8000000000000003);
            CLINT_MSIP = 0; CHECK(RUN("csrw mie, %0", "r"(0x88)) == 0x8000000000000007);
            csr_write(mie, 8); CHECK(RUN("sw %0, (%1)", "r"(1), "r"(&CLINT_MSIP)) == 0x8000000000000003);
            u64 entry; __asm__ volatile("lla t0, 1f + 1; csrw mtvec, t0; li %0, 9; csrwi mie, 8; j 2f; .balign 4; 1: .option push; .option norvc;"
                "j 2f; j 2f; j 2f; li %0, 3; .option pop; 2:" : "=&r"(entry) :: "t0");
            CHECK(entry == 3);""")

    def test_atomics_need_aligned_ram_and_a_reservation(self):
        self.holds("""
            static u64 words[2]; char* odd = (char*)words + 2;
            CHECK(RUN("amoadd.w t0, t0, (%0)", "r"(odd)) == 6 && value == (u64)odd);
            CHECK(RUN("lr.d t0, (%0)", "r"(odd)) == 4 && RUN("sc.w t0, t0, (%0)", "r"(odd)) == 6);
            CHECK(RUN("amoor.w t0, t0, (%0)", "r"(0x10000000)) == 7 && RUN("lr.w t0, (zero)") == 5);
            RUN("lr.d t0, (%0); sc.d t0, %0, (%1)", "r"(words), "r"(words + 1)); CHECK(words[1] == 0);
            RUN("lr.d t0, (%0); ecall; sc.d t0, %0, (%0)", "r"(words)); CHECK(words[0] == 0);""")

    def test_code_may_change_itself_and_span_pages(self):
        self.holds("""
            typedef u32 __attribute__((aligned(2))) Word;
            volatile Word* code = (Word*)0x80400ffe;
            for (u64 i = 0; i < 100; i++) {
                code[0] = 0x00000513 | i << 20, code[1] = 0x00008067; // li a0, i; ret
                if (i % 2) __asm__ volatile("fence.i" ::: "memory");
                CHECK(((u64 (*)(void))code)() == i);
            }
            u64 result; // The instruction after the fence is in the block that is running.
            __asm__ volatile(".option push; .option norvc; lla t0, 1f; sw %1, (t0); fence.i; 1: li t0, 1; mv %0, t0; .option pop"
                : "=r"(result) : "r"(0x00700293) : "t0", "memory");
            CHECK(result == 7);
            // A store that starts in one line changes the code at the start of the next.
            volatile u32* next = (u32*)0x80500000; next[0] = 0x00100513, next[1] = 0x00008067;
            CHECK(((u64 (*)(void))next)() == 1);
            CHECK(RUN("sd %0, -4(%1)", "r"(0x00200513ul << 32), "r"(next)) == -1 && ((u64 (*)(void))next)() == 2);""")

    def test_the_edges_of_ram(self):
        self.holds("""
            const u64 end = 0x80200000;
            CHECK(RUN("sd zero, -8(%0); lb t0, -1(%0)", "r"(end)) == -1);
            CHECK(RUN("ld t0, -7(%0)", "r"(end)) == 5 && RUN("sh zero, -1(%0)", "r"(end)) == 7 && RUN("lw t0, -2(%0)", "r"(0x80000000ul)) == 5);
            *(volatile unsigned short*)(end - 2) = 0x8082; // ret
            CHECK(RUN("fence.i; jalr -2(%0)", "r"(end)) == -1);
            *(volatile unsigned short*)(end - 2) = 0x0013; // Half of a nop.
            CHECK(RUN("fence.i; jalr -2(%0)", "r"(end)) == 1 && where == end - 2 && value == end);
            *(volatile unsigned short*)(end - 2) = 0x8082;
            CHECK(RUN("fence.i; jalr -2(%0)", "r"(end)) == -1);""", "--set", "machine.ram_mib=2")

    def test_the_clint_takes_halves_and_a_new_time(self):
        self.holds("""
            volatile u32* compare = (volatile u32*)&CLINT_MTIMECMP;
            compare[1] = 7, compare[0] = 5; CHECK(CLINT_MTIMECMP == 0x700000005 && compare[1] == 7 && !csr_read(mip));
            CLINT_MTIME = 8ul << 32; CHECK(CLINT_MTIME >> 32 == 8 && csr_read(mip) == 0x80);""")

    def test_the_uart_reads_input_and_has_a_divisor(self):
        self.assertEqual(self.holds("""
            volatile u8* uart = &UART_THR;
            uart[3] = 0x83, uart[0] = 12, uart[1] = 0x34; CHECK(uart[0] == 12 && uart[1] == 0x34);
            uart[3] = 0x03, uart[7] = 0xa5; CHECK(uart[1] == 0 && uart[7] == 0xa5);
            for (char letter = 0; letter != '.'; put_char((letter = uart[0]) ^ 1)) while (!(UART_LSR & 1)) {}
            CHECK(!(UART_LSR & 1));""", input=b"HAL."), "I@M/")

    def test_the_finisher_and_tohost_end_the_machine_at_once(self):
        self.assertEqual(self.holds("*(volatile u32*)0x100000 = 0x1234; put_char('a'); "
                                    "*(volatile u32*)0x100000 = 42 << 16 | 0x3333; put_char('b');", status=42), "a")
        for store, status in [("*(volatile u32*)&tohost = 1", 0), ("tohost = 7", 3), ("tohost = 513", 255),
                              ("__atomic_exchange_n(&tohost, 5, 0)", 2)]:
            image = self.build(f'#include "board.h"\nvolatile u64 tohost;\n'
                               f"int main(void) {{ tohost = 2; put_char('a'); {store}; put_char('b'); return 9; }}")
            self.assertEqual(self.on_each_engine(image, status=status), "a")

    def test_tohost_may_be_a_word(self):
        self.on_each_engine(self.build(".globl main; main: li t0, 1; sw t0, tohost, t1; li a0, 9; ret\n"
                                       ".data; .balign 8; tohost: .word 0; .size tohost, 4; .word 5", ".S"))

    def test_an_image_may_have_its_headers_below_ram(self):
        self.on_each_engine(self.build(".globl _start; _start: li t0, 0x100000; li t1, 0x5555; sw t1, (t0)", ".S",
                                       ["-nostdlib", "-Wl,-Ttext=0x80000000"]))
