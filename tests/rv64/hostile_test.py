"""No guest and no image may harm the host."""
import random
import signal
import subprocess

from machine import ENGINES, MACHINE, PATIENCE, MachineTest, command


class Hostile(MachineTest):
    def refused(self, image, message, *options):
        self.assertEqual(self.output_of(command(image, *options), status=1), "")
        self.assertIn(message, self.err)

    def saved(self, contents):
        (self.directory / "saved.elf").write_bytes(contents)
        return self.directory / "saved.elf"

    def test_a_wrong_image_gets_a_clear_error(self):
        self.refused("", "--set machine.image=GUEST.elf")
        self.refused("none.elf", "cannot load none.elf: No such file")
        self.refused(self.saved(b"#!/bin/sh\n"), "it is not an ELF file")
        self.refused(self.directory, "it is not an ELF file")
        self.refused("/dev/zero", "it is not a regular file")
        self.refused(MACHINE / "libuart.so", "it is not for little-endian, 64-bit RISC-V")
        self.refused(MACHINE / "compute.elf", "a segment does not fit", "--set", "machine.ram_mib=1")
        for flags, message in [(["-march=rv32i", "-mabi=ilp32"], "64-bit RISC-V"), (["-c"], "it is not an executable"),
                               ([], "bytes at 0x10000, and RAM has 0x8000000 at 0x80000000"),
                               (["-Wl,-Ttext=0x80000000,-e,0x1000"], "its entry point does not fit")]:
            self.refused(self.build(".globl _start; _start: nop", ".S", ["-nostdlib", *flags]), message)

    def test_an_image_that_is_cut_short_is_refused(self):
        whole = (MACHINE / "timer.elf").read_bytes()
        for size in [0, 3, 63, 64, 200, 4200, len(whole) // 2, len(whole) - 1]:
            self.refused(self.saved(whole[:size]), "cut short")

    def test_damaged_headers_are_refused_or_run(self):
        whole = self.build("int main(void) { return 0; }").read_bytes()
        chance = random.Random(1)
        for _ in range(30):
            damaged = bytearray(whole)
            damaged[chance.choice([chance.randrange(16, 240), -chance.randrange(1, 400)])] = chance.choice([0, 0x7f, 0xff])
            script = subprocess.run(command(self.saved(damaged), "--shell"), input=b"", capture_output=True,
                                    timeout=PATIENCE, check=False)
            self.assertRegex(script.stderr.decode(), "^$|^tenon: .*cannot load .*\n$")
            self.assertGreaterEqual(script.returncode, 0)

    def test_random_bytes_run_and_only_trap(self):
        # Each trap or tick goes on at a new place, with registers that point all over and around RAM.
        source = """
            .globl main
            main:   la t0, 1f; csrw mtvec, t0; li t0, 0x80; csrw mie, t0
            .balign 4
            1:      la t0, rounds; ld t1, (t0); addi t1, t1, -1; sd t1, (t0); mv a0, t1; beqz t1, 2f
                    li t2, 0x9e3779b97f4a7c15; mul t1, t1, t2
                    .irp n, 1,2,3,4,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
                    mul t1, t1, t2; srli x\\n, t1, 44 - \\n % 3 * 22; li t0, 0x80180000; add x\\n, x\\n, t0
                    .endr
                    li t0, 0x200bff8; ld t2, (t0); addi t2, t2, 2000; li t0, 0x2004000; sd t2, (t0)
                    srli t1, t1, 48; la t0, noise; add t0, t0, t1; csrw mepc, t0; li t0, 0x80; csrs mstatus, t0; mret
            2:      tail finish
            .data
            rounds: .dword 600
                    .skip 0x110000
            noise:  .incbin "NOISE"
                    .zero 8"""
        noise = self.saved(random.Random(2).randbytes(1 << 16).replace(b"\x73", b"\x13"))
        self.on_each_engine(self.build(source.replace("NOISE", str(noise)), ".S"), "--set", "machine.ram_mib=2")

    def test_output_that_nobody_reads_ends_it_or_lets_it_be_ended(self):
        image = self.build('#include "board.h"\nint main(void) { for (;;) put_char(62); }')
        for closes in [True, False]:
            with subprocess.Popen(command(image), stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0, pipesize=4096) as process:
                self.addCleanup(process.kill)
                process.stdout.read(1)
                process.stdout.close() if closes else process.send_signal(signal.SIGINT)
                self.assertEqual(process.wait(PATIENCE), 1 if closes else 0)
                self.assertEqual(b"the UART cannot write" in process.stderr.read(), closes)

    def test_the_bus_refuses_a_size_that_no_instruction_has(self):
        self.assertEqual(self.output_of(command(self.build("int main(void) { for (;;) {} }"), "--shell"),
                                        input=b"call machine load 0x80000000 4096\n"), "none\n")

    def test_ctrl_c_stops_any_endless_guest(self):
        for loop in ["1: j 1b", "1: wfi; j 1b", "la t0, 1f; 1: jr t0", "csrw mtvec, zero; unimp", "1: fence.i; beqz zero, 1b",
                     "la t0, 1f; csrw mepc, t0; 1: mret", "la t0, 1f; csrw mtvec, t0; .balign 4; 1: ld t0, (zero)"]:
            image = self.build(f".globl main; main: li t0, 0x10000000; li t1, '>'; sb t1, (t0); {loop}", ".S")
            for engine in ENGINES.values():
                with subprocess.Popen(command(image, *engine), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
                    self.addCleanup(process.kill)
                    self.assertEqual(process.stdout.read(1), b">")
                    process.send_signal(signal.SIGINT)
                    self.assertEqual(process.wait(PATIENCE), 0, loop)
