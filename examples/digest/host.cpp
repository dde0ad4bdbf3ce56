// Usage: digest FILE...
//
// Two threads stream the files through a plugin's objects, over and over, while the main thread
// keeps replacing the plugin's code. Every pass must give the same totals as one without Tenon.
#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <future>
#include <stop_token>
#include <thread>
#include <vector>

#include <zlib.h>

#include "digest.hpp"

namespace {

using namespace std::chrono_literals;
using digest::Totals;
using Files = std::span<char* const>;
using Block = std::span<const std::uint8_t>;

constexpr std::size_t fewest_reloads = 200;

template <class Consume> void stream(Files files, Consume consume) {
    std::array<std::uint8_t, 4096> buffer{};
    for (const std::string path : files) {
        std::error_code error;
        if (!std::filesystem::is_regular_file(path, error))
            throw std::runtime_error(path + ": " +
                                     (error ? error.message() : "not a regular file"));
        std::ifstream file(path, std::ios::binary);
        while (file.read(reinterpret_cast<char*>(buffer.data()), buffer.size()) ||
               file.gcount() > 0)
            consume(Block(buffer).first(static_cast<std::size_t>(file.gcount())));
        if (!file.eof()) throw std::system_error(errno, std::generic_category(), path);
    }
}

Totals count_directly(Files files) {
    Totals totals;
    stream(files, [&](Block block) {
        totals.lines += static_cast<std::uint64_t>(std::ranges::count(block, '\n'));
        totals.bytes += block.size();
        totals.crc = static_cast<std::uint32_t>(crc32_z(totals.crc, block.data(), block.size()));
    });
    return totals;
}

struct Work {
    Totals totals; // Of the last pass, which is the first wrong one if there is any.
    std::size_t passes = 0;
    std::array<std::size_t, 2> calls{}; // By version.
};

Work work(const tenon::Runtime& runtime, Files files, Totals expected,
          const std::stop_token& stop) {
    Work done;
    do {
        const auto counter = runtime.create<digest::Digest>("digest.Counter");
        stream(files, [&](Block block) {
            ++done.calls.at(static_cast<std::size_t>(counter->feed(block)));
        });
        done.totals = counter->totals();
        ++done.passes;
    } while (done.totals == expected && !stop.stop_requested());
    return done;
}

void print(const char* label, Totals totals) {
    std::printf("%-9s %" PRIu64 " lines, %" PRIu64 " bytes, CRC-32 %08" PRIx32 "\n", label,
                totals.lines, totals.bytes, totals.crc);
}

struct Reloads {
    std::vector<double> pauses_us;
    std::size_t moved = 0;
};

// Stops the workers after enough reloads, and goes on until they have finished their passes.
Reloads keep_reloading(const tenon::Plugin& plugin, std::span<const std::future<Work>> workers,
                       const std::stop_source& stop) {
    const auto is_running = [](const auto& worker) {
        return worker.wait_for(0s) != std::future_status::ready;
    };
    Reloads reloads;
    while (std::ranges::any_of(workers, is_running)) {
        std::this_thread::sleep_for(1ms);
        const tenon::ReloadReport report =
            plugin.reload(plugin.version() == "bytewise" ? BLOCKWISE : BYTEWISE);
        reloads.pauses_us.push_back(
            std::chrono::duration<double, std::micro>(report.pause()).count());
        reloads.moved += report.moved();
        if (reloads.pauses_us.size() == fewest_reloads) stop.request_stop();
    }
    return reloads;
}

bool run(Files files) {
    const Totals expected = count_directly(files);
    const tenon::Runtime runtime;
    const tenon::Plugin plugin = runtime.load(BYTEWISE);

    const std::stop_source stop;
    std::array<std::future<Work>, 2> workers;
    Reloads reloads;
    try {
        for (auto& worker : workers)
            worker = std::async(std::launch::async, work, std::cref(runtime), files, expected,
                                stop.get_token());
        reloads = keep_reloading(plugin, workers, stop);
    } catch (...) {
        stop.request_stop();
        throw;
    }
    const Work a = workers[0].get();
    const Work b = workers[1].get();
    const bool unmapped = plugin.unload().unmapped();
    const bool right = a.totals == expected && b.totals == expected;

    std::printf("%-9s %zu, read %zu times by 2 threads\n", "files", files.size(),
                a.passes + b.passes);
    print("totals", a.totals == expected ? b.totals : a.totals);
    if (!right) print("EXPECTED", expected);
    std::printf("%-9s %zu served by bytewise, %zu by blockwise\n", "calls", a.calls[0] + b.calls[0],
                a.calls[1] + b.calls[1]);
    std::vector<double>& pauses = reloads.pauses_us;
    std::printf("%-9s %zu, which moved %zu live objects\n", "reloads", pauses.size(),
                reloads.moved);
    std::ranges::sort(pauses);
    if (!pauses.empty())
        std::printf("%-9s median %.0f us, longest %.0f us\n", "pauses", pauses[pauses.size() / 2],
                    pauses.back());
    std::printf("%-9s %s\n", "plugin", unmapped ? "unmapped" : "STILL MAPPED");
    return right && unmapped;
}

} // namespace

int main(int argc, char** argv) try {
    if (argc < 2) {
        std::fputs("usage: digest FILE...\n", stderr);
        return 2;
    }
    return run(Files(argv + 1, argv + argc)) ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "digest: %s\n", error.what());
    return 1;
}
