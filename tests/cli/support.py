"""Runs the command in a directory of its own, with real plugins."""
import os
import pathlib
import select
import shutil
import subprocess
import tempfile
import unittest

TENON = os.environ["TENON"]
PLUGINS = pathlib.Path(os.environ["PLUGINS"])
CONTRACT = pathlib.Path(__file__).resolve().parent.parent / "package" / "contract"
PATIENCE = 60  # Only a test that is failing waits this many seconds.


def plugin(name):
    return str(PLUGINS / f"lib{name}.so")


def read_until(descriptor, wanted):
    """Gives what was read, a byte at a time so as to take nothing that follows."""
    seen = b""
    while not seen.endswith(wanted.encode()):
        ready = select.select([descriptor], [], [], PATIENCE)[0]
        more = os.read(descriptor, 1) if ready else b""
        if not more:
            raise AssertionError(f"{wanted!r} did not come after {seen[-2000:]!r}")
        seen += more
    return seen.decode()


class CommandTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.directory = pathlib.Path(tempfile.mkdtemp(prefix="tenon é "))
        self.addCleanup(shutil.rmtree, self.directory)

    def copy(self, *names):
        for name in names:
            shutil.copy(plugin(name), self.directory)

    def write(self, name, text):
        path = self.directory / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return str(path)

    def tenon(self, *arguments, status=0, input="", cwd=None, env=()):
        done = subprocess.run([TENON, *arguments], input=input.encode(), capture_output=True,
                              cwd=cwd or self.directory, timeout=PATIENCE,
                              env={**os.environ, **dict(env)}, check=False)
        self.out, self.err = done.stdout.decode(), done.stderr.decode()
        self.assertEqual(done.returncode, status, self.out + self.err)
        return self.out

    def assert_fails(self, message, *arguments, status=1, **options):
        self.assertEqual(self.tenon(*arguments, status=status, **options), "")
        self.assertIn(message, self.err)

    def start(self, *arguments, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen([TENON, *arguments], **{"cwd": self.directory, **pipes, **options})
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process
