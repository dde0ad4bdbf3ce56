#include <filesystem>
#include <iterator>

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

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
    static void expect_level(int count, const std::function<void(int)>& step) {
        for (int i = 0; i < 100; ++i) step(i);
        const std::size_t bytes = heap_bytes();
        const std::ptrdiff_t descriptors = open_descriptors();
        for (int i = 0; i < count; ++i) step(i);
        EXPECT_LE(heap_bytes(), bytes + static_cast<std::size_t>(count) * 8);
        EXPECT_EQ(open_descriptors(), descriptors);
        EXPECT_EQ(mapped_copies("worker"), 1U);
    }
};

// A sanitizer makes each step slow, but also counts bytes exactly, so fewer steps show a leak.
const int steps = __sanitizer_get_current_allocated_bytes ? 200 : 2000;

TEST_F(Leaks, ManyReloadsLeaveNothing) {
    const auto worker = create("test.Mover", {{"label", std::string(99, 'x')}});
    const auto parent = create("test.Parent");
    expect_level(steps, [&](int i) {
        ASSERT_TRUE(reload(2 - i % 2).unmapped());
        worker->bumper()();
    });
    EXPECT_EQ(worker.get<int>("count"), 100 + steps);
}

TEST_F(Leaks, NorDoLoadCyclesOrFailedReloads) {
    expect_level(steps / 2, [&](int) {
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

TEST_F(Leaks, AReloadGivesBackTheMemoryThatManyStatesHaveLeft) {
    const tenon::Plugin receivers = runtime.load(plugin_path("receiver1"));
    std::vector<tenon::Ref<>> objects(12'000);
    for (std::size_t i = 0; i < objects.size(); ++i)
        objects[i] = runtime.create("post.Receiver", {{"heard", std::to_string(i)}});
    for (std::size_t i = 0; i < 100; ++i)
        objects[i].reset(); // These leave free cells among the rest.
    const auto page = static_cast<std::uintptr_t>(getpagesize());
    std::vector<std::uintptr_t> rooms;
    for (std::size_t i = 100; i < objects.size(); ++i)
        rooms.push_back(reinterpret_cast<std::uintptr_t>(objects[i].handle()->state) / page * page);

    for (int round = 0; round < 2; ++round) {
        receivers.reload();
        const auto resident = std::ranges::count_if(rooms, [](std::uintptr_t each) {
            unsigned char flags = 0;
            // NOLINTNEXTLINE(*-int-to-ptr)
            return mincore(reinterpret_cast<void*>(each), 1, &flags) == 0 && (flags & 1) != 0;
        });
        if (round == 0 && page == 4096) {
            EXPECT_LT(resident, std::ssize(rooms) / 2);
        }
        for (std::size_t i = 100; i < objects.size(); ++i)
            ASSERT_EQ(objects[i].get<std::string>("heard"), std::to_string(i));
    }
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
