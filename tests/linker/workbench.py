"""Builds small plugins and libraries in a directory of their own, and runs the installed command on them."""
import os
import pathlib
import shutil
import subprocess
import tempfile
import unittest

PREFIX = pathlib.Path(os.environ["PREFIX"])
TENON = str(PREFIX / "bin" / "tenon")

# The method `probe` of a Thing returns what the exported function probe() does.
PLUGIN = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tenon/tenon.h>
%(before)s
__attribute__((visibility("default"), noinline)) int probe(void) { %(body)s }
static int32_t call_probe(void* state) { (void)state; return probe(); }
TN_PLUGIN("%(name)s", "%(version)s");
TN_EXPORT("%(name)s.Thing", TN_OWN_METHOD("probe", "i32()", call_probe) TN_RELOADABLE());
"""

CXX_PLUGIN = """
#include <tenon/tenon.hpp>
%(before)s
struct Thing { int probe() { %(body)s } };
TENON_PLUGIN("%(name)s", "%(version)s");
TENON_EXPORT(tenon::type<Thing>("%(name)s.Thing").method<&Thing::probe>("probe").reloadable());
"""


class Workbench(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.directory = pathlib.Path(tempfile.mkdtemp()).resolve()
        self.addCleanup(shutil.rmtree, self.directory)
        self.store = self.directory / "tmp" / f"tenon-{os.geteuid()}"
        self.store.parent.mkdir()
        self.env = {**os.environ, "TMPDIR": str(self.store.parent), "DEBUGINFOD_URLS": "",
                    "PKG_CONFIG_PATH": str(next(PREFIX.glob("**/tenon.pc")).parent)}
        self.libdir = self.run_program("pkg-config", "--variable=libdir", "tenon").strip()

    def need(self, *command):
        """Skips the test unless the command works, or fails it in CI."""
        if shutil.which(command[0]) and subprocess.run(command, capture_output=True, cwd=self.directory, check=False).returncode == 0:
            return
        self.assertFalse(os.environ.get("TENON_STRICT"), f"{command[0]} does not work")
        self.skipTest(f"{command[0]} does not work")

    def run_program(self, *command, status=0, input="", env=()):
        done = subprocess.run(command, input=input, capture_output=True, text=True, errors="replace", check=False,
                              cwd=self.directory, timeout=200, env={**self.env, **dict(env)})
        self.err = done.stderr
        if status is not None:
            self.assertEqual(done.returncode, status, (done.stdout + done.stderr)[-3000:])
        return done.stdout

    def compile(self, path, source, *flags, language="c"):
        (self.directory / path).parent.mkdir(parents=True, exist_ok=True)
        compiler = ["gcc"] if language == "c" else ["g++", "-std=c++20"]
        self.run_program(*compiler, "-g", "-o", path, f"-x{language}", "-", "-xnone", *flags, input=source)

    def library(self, path, source, *flags, soname=True):
        self.compile(path, source, "-shared", "-fPIC", *flags,
                     *([f"-Wl,-soname,{pathlib.Path(path).name}"] if soname else []))

    def plugin(self, path, body, *flags, before="", name="p", version=1, language="c", package="tenon-plugin"):
        source = (PLUGIN if language == "c" else CXX_PLUGIN) % {"before": before, "body": body, "name": name, "version": version}
        self.compile(path, source, "-shared", "-fPIC", *flags,
                     *self.run_program("pkg-config", "--cflags", "--libs", package).split(), language=language)

    def shell(self, *lines, before=(), **options):
        """Gives the words that the shell prints."""
        return self.run_program(*before, TENON, "shell", input="\n".join(lines), **options).split()

    def assert_refused(self, message, *lines):
        self.shell(*lines, status=1)
        self.assertRegex(self.err, f"line {len(lines)}: .*{message}")


def use(path, name="p"):
    return [f"load {path}", f"new {name}.Thing {name}", f"call {name} probe"]
