import os
import shutil
import signal
import subprocess

from machine import ENGINES, MACHINE, PATIENCE, MachineTest, command

# It computes and prints under a rain of timer interrupts, until it sees a software interrupt pending.
GUEST = r"""
#include "board.h"
static volatile u64 ticks;
__attribute__((interrupt("machine"), aligned(4))) static void tick(void) { CLINT_MTIMECMP = CLINT_MTIME + 3000; ticks++; }

int main(void) {
    volatile u8* scratch = &UART_THR + 7;
    csr_write(mtvec, tick); csr_write(mie, 0x80); csr_set(mstatus, 8);
    u64 sum = 1, time = 0;
    for (u8 line = 0; !CLINT_MSIP; line++) {
        *scratch = line; csr_write(mscratch, sum);
        for (int i = 0; i < 2000; i++) sum = sum * 6364136223846793005 + i;
        for (u64 seen = ticks; seen == ticks;) __asm__ volatile("wfi");
        if (CLINT_MTIME <= time) return 1;
        time = CLINT_MTIME;
        print_hex("sum", sum ^ csr_read(mscratch) ^ *scratch);
    }
    return 0;
}"""


class Reloading(MachineTest):
    def test_the_output_is_unchanged_by_many_reloads(self):
        image = self.build(GUEST)
        for engine in ENGINES.values():
            with open(self.directory / "output", "w+") as output, subprocess.Popen(
                    command(image, "--shell", *engine), stdin=subprocess.PIPE, stdout=output, stderr=subprocess.PIPE, bufsize=0) as process:
                self.addCleanup(process.kill)
                rounds = 0
                while rounds < 40 or os.path.getsize(output.name) < 200 * 23:
                    rounds += 1
                    self.assertLess(rounds, 20000, "the guest has stopped")
                    for name in ["uart", "timer", "cpu"]:
                        process.stdin.write(f"reload {name}\n".encode())
                        self.assertRegex(process.stderr.readline().decode(), f"^reloaded {name} .* moving 1 object in a pause of ")
                process.stdin.write(b"call timer write 0 4 1\n")
                self.assertEqual(process.wait(PATIENCE), 0)
                output.seek(0)
                total = 1
                for number, line in enumerate(output):
                    before = total
                    for i in range(2000):
                        total = (total * 6364136223846793005 + i) % 2**64
                    self.assertEqual(line, f"sum 0x{total ^ before ^ number % 256:016x}\n")
                self.assertGreaterEqual(number, 199)

    def test_watch_takes_up_each_rebuilt_plugin(self):
        for each in [*MACHINE.glob("*.so"), MACHINE / "virt.toml"]:
            shutil.copy(each, self.directory)
        arguments = command(self.build(GUEST), "--watch")
        arguments[2] = self.directory / "virt.toml"
        with subprocess.Popen(arguments, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            self.addCleanup(process.kill)
            self.assertRegex(process.stdout.readline(), b"^sum 0x")
            for name in ["uart", "timer", "cpu"]:
                shutil.copy(MACHINE / f"lib{name}.so", self.directory)
                self.assertRegex(process.stderr.readline().decode(), f"^reloaded {name} ")
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.communicate(timeout=PATIENCE)[1], b"")
            self.assertEqual(process.returncode, 0)
