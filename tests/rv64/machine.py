"""Builds guests, and runs them on Tenon's machine or on QEMU."""
import os
import pathlib
import shutil
import subprocess
import tempfile
import unittest

MACHINE = pathlib.Path(os.environ["MACHINE"])
HERE = pathlib.Path(__file__).resolve().parent
GUESTS = HERE.parent.parent / "examples/rv64/guests"
PATIENCE = 240  # Only a test that is failing waits this many seconds.
ENGINES = {"native": [], "interpreted": ["--set", "machine/cpu.interpreted=true"]}
GCC = ["riscv64-unknown-elf-gcc", "-march=rv64imac_zicsr_zifencei", "-mabi=lp64", "-mcmodel=medany", "-O2"]
BARE = ["-ffreestanding", "-nostdlib", "-static", f"-I{GUESTS}", f"-T{GUESTS}/link.ld", f"{GUESTS}/start.S"]


def command(image, *options):
    return [os.environ["TENON"], "run", MACHINE / "virt.toml", "--set", f"machine.image={image}", *options]


class MachineTest(unittest.TestCase):
    maxDiff = 4000

    def setUp(self):
        self.directory = pathlib.Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.directory)

    def build(self, source, suffix=".c", flags=BARE):
        path = self.directory / f"guest{suffix}"
        path.write_text(source)
        subprocess.run([*GCC, *flags, path, "-o", self.directory / "guest.elf"], check=True)
        return self.directory / "guest.elf"

    def output_of(self, arguments, status=0, input=b""):
        done = subprocess.run(arguments, input=input, capture_output=True, timeout=PATIENCE, check=False)
        self.err = done.stderr.decode()
        self.assertEqual(done.returncode, status, done.stdout[-500:].decode(errors="replace") + self.err)
        return done.stdout.decode()

    def on_each_engine(self, image, *options, **expectations):
        """Gives the output, which must be the same on both."""
        native, interpreted = [self.output_of(command(image, *each, *options), **expectations) for each in ENGINES.values()]
        self.assertEqual(native, interpreted)
        return native

    def on_qemu(self, image):
        without = "f d s u h zba zbb zbc zbs mmu".split()
        return self.output_of(["qemu-system-riscv64", "-M", "virt", "-bios", "none", "-nographic", "-nic", "none",
                               "-cpu", "rv64," + ",".join(f"{each}=false" for each in without), "-kernel", image])
