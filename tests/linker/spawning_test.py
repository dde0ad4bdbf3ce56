"""A program that a task starts does not inherit the blocked signals of Tenon's threads."""
from workbench import Workbench

# Each way starts a program that prints its own mask.
SPAWN = """
#include <cstdio>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
static int spawn_in_every_way() {
    char* words[] = {(char*)"grep", (char*)"SigBlk", (char*)"/proc/self/status", nullptr};
    pid_t child;
    posix_spawnp(&child, "grep", nullptr, nullptr, words, environ), waitpid(child, nullptr, 0);
    posix_spawn(&child, "/bin/grep", nullptr, nullptr, words, environ), waitpid(child, nullptr, 0);
    if ((child = fork()) == 0) execlp("grep", words[0], words[1], words[2], nullptr);
    waitpid(child, nullptr, 0);
    if ((child = vfork()) == 0) execv("/bin/grep", words);
    waitpid(child, nullptr, 0);
    if (std::system("exec grep SigBlk /proc/self/status") != 0) return -1;
    char line[100] = "";
    std::FILE* pipe = popen("exec grep SigBlk /proc/self/status", "r");
    if (!std::fgets(line, sizeof line, pipe) || pclose(pipe) != 0) return -1;
    std::fputs(line, pipe = popen("cat; exit 3", "w"));
    static int (*volatile closer)(std::FILE*) = pclose;
    return WEXITSTATUS(closer(pipe)) + WEXITSTATUS(std::system("exit 4"));
}
"""
EXPECTED = ["SigBlk:", "0" * 16] * 6 + ["7"]


class Spawning(Workbench):
    def test_in_a_plugin(self):
        self.plugin("libp.so", "return tenon::Runtime::current().global_queue().submit([] { return spawn_in_every_way(); }).get();",
                    before=SPAWN, language="c++")
        self.assertEqual(self.shell("load libp.so", "new p.Thing p", "call p probe"), EXPECTED)

    def run_host(self, source):
        self.compile("host", "#include <tenon/tenon.hpp>" + SPAWN + source,
                     *self.run_program("pkg-config", "--cflags", "--libs", "tenon").split(), language="c++")
        return self.run_program("./host", env={"LD_LIBRARY_PATH": self.libdir}).split()

    def test_in_the_host(self):
        self.assertEqual(self.run_host("""int main() {
            tenon::Runtime runtime;
            std::printf("%d", runtime.global_queue().submit([] { return spawn_in_every_way(); }).get());
        }"""), EXPECTED)

    def test_popen_never_takes_a_signal_that_the_program_waits_for(self):
        self.assertEqual(self.run_host("""#include <atomic>
        #include <csignal>
        #include <sys/stat.h>
        static int count_bytes() {
            std::FILE* pipe = popen("head -c 200000 /dev/zero", "r");
            struct stat status;
            if (fstat(fileno(pipe), &status) != 0 || !S_ISFIFO(status.st_mode)) return -1;
            int count = 0;
            while (std::fgetc(pipe) != EOF) ++count;
            if (pclose(pipe) != 0 || popen("true", "rw")) return -1;
            std::fputs(std::string(200000, 'x').c_str(), pipe = popen("test $(wc -c) = 200000", "we"));
            return pclose(pipe) == 0 ? count : -1;
        }
        int main() {
            tenon::Runtime runtime;
            runtime.global_queue().submit([] { return 0; }).get();
            sigset_t set;
            sigemptyset(&set), sigaddset(&set, SIGTERM), sigprocmask(SIG_BLOCK, &set, nullptr);
            std::atomic<int> total = 0;
            runtime.global_queue().async([&] { int sum = 0; for (int i = 0; i < 20; ++i) sum += count_bytes(); total = sum; });
            for (int taken; total == 0; usleep(20)) kill(getpid(), SIGTERM), usleep(20), sigwait(&set, &taken);
            std::printf("%d", total.load());
        }"""), ["4000000"])
