#include <filesystem>
#include <iterator>

#include <malloc.h>

#include "support/workers.hpp"

// The sanitizers replace malloc, and define this.
extern "C" __attribute__((weak)) std::size_t __sanitizer_get_current_allocated_bytes(); // NOLINT

namespace test {
namespace {

std::size_t heap_bytes() {
    if (__sanitizer_get_current_allocated_bytes) return __sanitizer_get_current_allocated_bytes();
    return mallinfo2().uordblks + mallinfo2().hblkhd;
}

std::ptrdiff_t open_descriptors() {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

struct Leaks : WithWorkers {
    // The allocator's caches get some room, but less than its smallest block for each step.
    static void expect_level(int steps, const std::function<void(int)>& step) {
        for (int i = 0; i < 100; ++i) step(i);
        const std::size_t bytes = heap_bytes();
        const std::ptrdiff_t descriptors = open_descriptors();
        for (int i = 0; i < steps; ++i) step(i);
        EXPECT_LE(heap_bytes(), bytes + static_cast<std::size_t>(steps) * 8);
        EXPECT_EQ(open_descriptors(), descriptors);
        EXPECT_EQ(mapped_copies("worker"), 1U);
    }
};

TEST_F(Leaks, TwoThousandReloadsLeaveNothing) {
    const auto worker = create("test.Mover", {{"label", std::string(99, 'x')}});
    const auto parent = create("test.Parent");
    expect_level(2000, [&](int i) {
        ASSERT_TRUE(reload(2 - i % 2).unmapped());
        worker->bumper()();
    });
    EXPECT_EQ(worker.get<int>("count"), 2100);
}

TEST_F(Leaks, NorDoLoadCyclesOrFailedReloads) {
    expect_level(1000, [&](int) {
        EXPECT_FAILS(TN_WRONG_STATE, "still alive",
                     const Bumper kept = create("test.Mover")->bumper();
                     reload(2));
        plugin.unload();
        runtime.load(plugin_path("worker1"));
    });
}

TEST_F(Leaks, NorDoThreads) {
    expect_level(1000, [&](int) { std::thread([&] { create("test.Mover")->bump(); }).join(); });
}

TEST_F(Leaks, ReleasedObjectsGiveTheirMemoryBack) {
    std::vector<tenon::Ref<>> objects(200'000); // The last slab's slack rounds away.
    const std::size_t before = heap_bytes();
    for (auto& object : objects) object = runtime.create("test.Probe");
    const std::size_t each = (heap_bytes() - before) / objects.size();
    EXPECT_EQ(each, 32 + sizeof(void*)) << "the header, and a state of one vtable pointer";
    for (auto& object : objects) object.reset();
    EXPECT_LE(heap_bytes(), before + 200'000);
}

} // namespace
} // namespace test
