// A 16550 on standard input and output. It has no interrupts, and no loopback.
#include <array>
#include <system_error>

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "interfaces.hpp"

namespace rv64 {
namespace {

enum Register : u64 {
    data,
    interrupt_enable,
    fifo,
    line_control,
    modem_control,
    line_status,
    modem_status,
    scratch
};

constexpr u64 data_ready = 0x01;
constexpr u64 transmitter_empty = 0x60;
constexpr u64 no_interrupt = 0x01;
constexpr u64 fifos_enabled = 0xc0;
constexpr u64 modem_ready = 0xb0;

// It looks without taking, so a guest that only prints leaves the input to the shell.
bool has_input() {
    int count = 0;
    return ioctl(STDIN_FILENO, FIONREAD, &count) == 0 && count > 0;
}

bool has_room() {
    pollfd output{STDOUT_FILENO, POLLOUT, 0};
    return poll(&output, 1, 0) != 0;
}

void transmit(unsigned char letter) {
    while (write(STDOUT_FILENO, &letter, 1) != 1)
        if (errno != EINTR && errno != EAGAIN)
            throw std::system_error(errno, std::generic_category(), "the UART cannot write");
}

struct Uart : Registers {
    u64 read(u64 offset, u32) override {
        offset = selected(offset);
        switch (offset) {
        case data: {
            unsigned char letter = 0;
            return has_input() && ::read(STDIN_FILENO, &letter, 1) == 1 ? letter : 0;
        }
        case fifo: return no_interrupt | (written[fifo] & 1 ? fifos_enabled : 0);
        case line_status:
            return (has_room() ? transmitter_empty : 0) | (has_input() ? data_ready : 0);
        case modem_status: return modem_ready;
        default: return written[offset];
        }
    }

    void write(u64 offset, u32, u64 value) override {
        const auto byte = static_cast<std::uint8_t>(value);
        offset = selected(offset);
        written[offset] = offset == interrupt_enable ? byte & 0x0f
                          : offset == modem_control  ? byte & 0x1f
                                                     : byte;
        if (offset == data) transmit(byte);
    }

    // The top bit of the line control puts the divisor in place of the first two registers.
    u64 selected(u64 offset) const {
        offset %= 8;
        return offset <= interrupt_enable && (written[line_control] & 0x80) ? offset + 8 : offset;
    }

    std::array<std::uint8_t, 10> written{}; // What was last written to each register.

    TENON_STATE(written);
};

} // namespace
} // namespace rv64

using rv64::Uart;

TENON_PLUGIN("uart", "1.0");
TENON_NEEDS("machine");
TENON_EXPORT(tenon::type<Uart>("rv64.Uart")
                 .extends("rv64.Device")
                 .implements<rv64::Registers>()
                 .reloadable());
