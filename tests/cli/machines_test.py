"""Apps on several machines, which are network namespaces that the test makes and joins itself."""
import os
import subprocess
import time
import unittest

from support import PATIENCE, TENON, CommandTest, read_until

ADDRESSES = {"source": "10.0.0.1", "relay": "10.0.0.2", "sink": "10.0.0.3"}

APP = """
plugins = ["libstation1.so"]
[queues.work]
[objects.public]
type = "test.Weather"
queue = "work"
"""

FORWARDING = """properties = {{ forwards = true }}
links = {{ next = "following" }}

[objects.following]
remote = "next"
path = "/"

[remotes.next]
address = "tcp:{address}:7000"
server_name = "{next}"
certificate = "{own}.pem"
key = "{own}.key"
authority = "authorities.pem"
timeout = {timeout}
"""


def can_make_namespaces():
    made = subprocess.run(["sh", "-c", "unshare -rn ip link add name va type veth peer name vb && hash openssl nsenter"],
                          capture_output=True, check=False)
    return made.returncode == 0 or "TENON_STRICT" in os.environ


def tls(name, authority="authorities"):
    return ["--certificate", f"{name}.pem", "--key", f"{name}.key", "--authority", f"{authority}.pem"]


@unittest.skipUnless(can_make_namespaces(), "this needs user namespaces, iproute2 and openssl")
class Machines(CommandTest):
    def setUp(self):
        super().setUp()
        self.copy("station1", "station2")
        for name in ("unused", "ours", "theirs"):
            self.make_certificate(name)
        self.write("authorities.pem", b"".join((self.directory / f"{name}.pem").read_bytes()
                                               for name in ("unused", "ours")))
        for name in ADDRESSES:
            self.make_certificate(name, "-CA", "ours.pem", "-CAkey", "ours.key")
        self.make_certificate("stranger", "-CA", "theirs.pem", "-CAkey", "theirs.key")

        self.machines = {"switch": self.make_namespace(["unshare", "-rn"])}
        self.ip("switch", "link add name bridge0 up type bridge")
        for name, address in ADDRESSES.items():
            self.machines[name] = self.make_namespace([*self.on("switch"), "unshare", "-n"])
            self.ip("switch", f"link add name {name} master bridge0 up type veth peer name eth0 netns {self.machines[name]}")
            self.ip(name, f"address add {address}/24 dev eth0")
            self.ip(name, "link set eth0 up")

    def make_certificate(self, name, *signing):
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-noenc", "-subj", f"/CN={name}",
                        "-keyout", f"{name}.key", "-out", f"{name}.pem", *signing],
                       cwd=self.directory, capture_output=True, check=True)

    def spawn(self, command):
        process = subprocess.Popen(command, cwd=self.directory, stdin=subprocess.PIPE, stderr=subprocess.PIPE)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def make_namespace(self, command):
        holder = self.spawn([*command, "sh", "-c", "echo ready >&2; exec cat"])
        read_until(holder.stderr.fileno(), "ready\n")
        return holder.pid

    def on(self, machine):
        return ["nsenter", f"--target={self.machines[machine]}", "--user", "--net", "--preserve-credentials"]

    def ip(self, machine, words):
        subprocess.run([*self.on(machine), "ip", *words.split()], check=True)

    def run_app(self, name, following=None, options=(), timeout=30):
        self.write(f"{name}.toml", APP + (FORWARDING.format(own=name, next=following, timeout=timeout,
                                                            address=ADDRESSES[following]) if following else ""))
        app = self.spawn([*self.on(name), TENON, "run", f"{name}.toml", "--listen", f"tcp:{ADDRESSES[name]}:7000",
                          "--root", "public", *tls(name), *options])
        read_until(app.stderr.fileno(), ":7000\n")
        return app

    def attach(self, name, script, status=0, options=None):
        """Runs the script on the app from a neighbour's machine, and returns what it prints."""
        neighbour = "relay" if name == "source" else "source"
        done = subprocess.run([*self.on(neighbour), TENON, "attach", f"tcp:{ADDRESSES[name]}:7000",
                               *(options or [*tls(neighbour), "--server-name", name])], input=script, text=True,
                              cwd=self.directory, capture_output=True, timeout=PATIENCE, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr if status else done.stdout.strip()

    def count(self, name):
        return int(self.attach(name, "get / count"))

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)

    def let_calls_pass(self):
        before = self.count("source")
        self.wait_until(lambda: self.count("source") > before + 20)

    def test_a_pipeline_survives_reloads_and_a_partition(self):
        apps = [self.run_app("sink"), self.run_app("relay", "sink", ["--allow-code"], timeout=3),
                self.run_app("source", "relay")]

        self.attach("source", "call / pump true")
        for version in (2, 1, 2):
            self.let_calls_pass()
            self.assertEqual(self.attach("relay", f"reload station libstation{version}.so\ncall / version"), str(version))
        self.let_calls_pass()
        self.assertEqual(self.attach("source", "call / pump false\ncall / failures"), "{}")
        self.assertEqual([self.count("relay"), self.count("sink")], [self.count("source")] * 2)

        # Calls first time out (10), and then fail at once (23) when the connection counts as lost.
        self.attach("source", "call / pump true")
        self.ip("switch", "link set sink nomaster")
        self.wait_until(lambda: "23: " in self.attach("source", "call / failures"))
        self.ip("switch", "link set sink master bridge0")
        self.let_calls_pass()
        failures = self.attach("source", "call / pump false\ncall / failures")
        self.assertRegex(failures, r"^\{10: \d+, 23: \d+\}$")

        # Only the call that the partition cut in two can have run without being accepted.
        self.assertEqual(self.count("relay"), self.count("source"))
        self.assertIn(self.count("sink") - self.count("source"), (0, 1))
        for app in reversed(apps):
            app.terminate()
            self.assertEqual(app.wait(PATIENCE), 0, app.stderr.read())

    def test_wrong_certificates_and_ungranted_requests_are_refused(self):
        self.run_app("sink")
        for options, message in (([*tls("stranger"), "--server-name", "sink"], "does not trust this certificate"),
                                 ([*tls("source", "theirs"), "--server-name", "sink"], "certificate is not trusted"),
                                 ([*tls("source"), "--server-name", "relay"], "hostname mismatch"),
                                 (["--server-name", "sink"], "TCP needs TLS"),
                                 (["--key", "relay.key", "--certificate", "source.pem", "--authority", "ours.pem"],
                                  "relay.key is not the key of the certificate source.pem")):
            self.assertIn(message, self.attach("sink", "call / add 1", status=1, options=options))
        plain = subprocess.run([*self.on("source"), os.environ["SCHEMA_CLIENT"], "10.0.0.3:7000", "/", "add", "1"],
                               capture_output=True, timeout=PATIENCE, check=False)
        self.assertNotEqual(plain.returncode, 0)
        for script in ("reload station libstation2.so", "load libstation2.so", "unload station", "state /", "status"):
            self.assertIn("does not let this one", self.attach("sink", script, status=1))
        self.assertIn("leads out", self.attach("sink", "call ../tenon quit", status=1))
        self.assertEqual(self.attach("sink", "get / count\ncall / version\ntree"), "0\n1\n/: test.Weather")
