// Whole programs, on the RISC-V machine of the examples and on QEMU.
#include <cstdio>
#include <fstream>
#include <iterator>

#include "rows.hpp"

namespace bench {
namespace {

// Each run must print what is expected.
Loop process(const std::string& command, const std::string& guest) {
    std::ifstream file(GUEST_SOURCES "/" + guest + ".expected");
    const std::string expected(std::istreambuf_iterator<char>(file), {});
    return repeat([=] {
        std::FILE* const output =
            popen(("exec </dev/null " + command + "'" MACHINE "/" + guest + ".elf'").c_str(), "r");
        std::string printed(expected.size() + 1, '\0');
        printed.resize(output ? std::fread(printed.data(), 1, printed.size(), output) : 0);
        check(output && pclose(output) == 0 && printed == expected);
    });
}

Row guest_row(const std::string& guest) {
    const Loop qemu =
        std::ifstream(QEMU)
            ? process("'" QEMU "' -M virt -bios none -nographic -nic none -kernel ", guest)
            : Loop();
    return {"rv64_" + guest,
            process("'" TENON_COMMAND "' run '" MACHINE "/virt.toml' --set machine.image=", guest),
            {{"QEMU", qemu}},
            1};
}

} // namespace

Row rv64_compute() { return guest_row("compute"); }
Row rv64_helpers() { return guest_row("helpers"); }

} // namespace bench
