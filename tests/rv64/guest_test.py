from machine import GUESTS, MACHINE, MachineTest, command

PICOLIBC = ["--specs=picolibc.specs", "--crt0=hosted", "-march=rv64imac", f"-I{GUESTS}",
            "-Wl,--defsym=__flash=0x80000000,--defsym=__flash_size=0x100000",
            "-Wl,--defsym=__ram=0x80100000,--defsym=__ram_size=0x1000000,--defsym=__stack_size=0x10000"]


class Guests(MachineTest):
    def test_the_three_programs(self):
        for name in ["timer", "helpers"]:
            self.assertEqual(self.on_each_engine(MACHINE / f"{name}.elf"), (GUESTS / f"{name}.expected").read_text())
        # Its billions of instructions would take the interpreter most of a minute.
        self.assertEqual(self.output_of(command(MACHINE / "compute.elf")), (GUESTS / "compute.expected").read_text())

    def test_a_program_on_picolibc(self):
        image = self.build(r"""
            #include <stdio.h>
            #include <stdlib.h>
            #include <string.h>
            #include "board.h"

            static int put(char letter, FILE* file) { put_char(letter); return letter; }
            static FILE uart = FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE);
            FILE* const stdout = &uart;
            void _exit(int status) { for (;;) *(volatile u32*)0x100000 = status ? status << 16 | 0x3333 : 0x5555; }
            static int by_text(const void* a, const void* b) { return strcmp(*(char**)a, *(char**)b); }

            int main(void) {
                char** words = NULL;
                for (int i = 0; i < 1000; i++) {
                    words = realloc(words, (i + 1) * sizeof *words);
                    snprintf(words[i] = malloc(16), 16, "%x", i * 7919);
                }
                qsort(words, 1000, sizeof *words, by_text);
                printf("%s %s %-6s| %lld %.5f\n", words[1], words[500], words[999], -(1LL << 40), strtod("1e3", NULL) / 7);
                return 5;
            }""", flags=PICOLIBC)
        words = sorted(f"{i * 7919:x}" for i in range(1000))
        self.assertEqual(self.on_each_engine(image, status=5),
                         f"{words[1]} {words[500]} {words[999]:6}| -1099511627776 142.85714\n")
