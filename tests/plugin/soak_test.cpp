// Everything at once. TENON_SOAK_RELOADS makes it longer, and --gtest_random_seed different.
#include <atomic>
#include <cstdlib>
#include <random>
#include <thread>

#include "support/files.hpp"
#include "support/queues.hpp"

namespace test {
namespace {

using namespace std::string_view_literals;

// An object, and what it has been asked to count. Queued work holds it too.
struct Account {
    // NOLINTNEXTLINE(*-exception-escape)
    ~Account() {
        EXPECT_EQ(ledger.call("total").as<std::int64_t>(), expected);
    } // NOLINT(*-exception-escape)

    tenon::Ref<> ledger;
    std::atomic<std::int64_t> expected = 0;
};

class Soak : public WithQueues {
public:
    Soak() {
        for (std::size_t i = 0; i < plugins.size(); ++i) {
            const std::string name = "ledger" + std::to_string(i);
            for (const char* version : {"1", "2"}) {
                std::string bytes = read_file(plugin_path(std::string("ledger") + version));
                bytes.replace(bytes.find("PLUGIN\0ledger?"sv) + sizeof "PLUGIN", name.size(), name);
                paths[i].push_back(directory.write("lib" + name + "." + version, bytes));
            }
            plugins[i] = runtime.load(paths[i][0]);
        }
    }

    void step(std::mt19937& random) {
        const std::size_t which = random() % plugins.size();
        const std::size_t slot = random() % accounts.size();
        const auto choice = random() % 200;
        if (choice < 6) return change(which, choice, random() % 2);
        if (choice < 20) return replace(slot, which);
        const std::shared_ptr<Account> account = at(slot);
        const std::shared_ptr<Account> other = at(random() % accounts.size());
        if (!account || !other) return;
        ++account->expected;
        ++updates;
        switch (choice % 5) {
        case 0: account->ledger.call("add"); break;
        case 1: account->ledger.call("add_by_signal"); break;
        case 2: other->ledger.call("add_to", account->ledger); break;
        case 3: account->ledger.call_async("add").get(); break;
        default:
            account->ledger.call("add_later", queues[random() % queues.size()],
                                 tenon::Function<void()>([account] {}));
        }
    }

    TemporaryDirectory directory;
    std::array<tenon::Plugin, 3> plugins;
    std::array<std::vector<std::filesystem::path>, 3> paths;
    std::array<tenon::Queue, 3> queues{queue, runtime.queue(), runtime.global_queue()};
    std::array<std::shared_ptr<Account>, 16> accounts;
    std::atomic<long> reloads = 0;
    std::atomic<long> moves = 0;
    std::atomic<long> unloads = 0;
    std::atomic<long> updates = 0;

private:
    // Another thread may have loaded or unloaded the plugin first, and that is the only excuse.
    template <class Step> static void unless_overtaken(Step step) {
        try {
            step();
        } catch (const tenon::Error& error) {
            EXPECT_THAT(error.what(),
                        testing::ContainsRegex("not loaded|different or changed file"));
        }
    }

    void change(std::size_t which, std::size_t choice, std::size_t version) {
        unless_overtaken([&] {
            if (!plugins[which].is_loaded()) {
                runtime.load(paths[which][version]);
            } else if (choice == 0 && version == 0) {
                plugins[which].unload();
                ++unloads;
            } else {
                moves += static_cast<long>(
                    plugins[which].reload(paths[which][version], {2 * patience}).moved());
                ++reloads;
            }
        });
    }

    void replace(std::size_t slot, std::size_t which) {
        unless_overtaken([&] {
            std::shared_ptr<Account> made(new Account{plugins[which].create("test.Ledger")});
            const std::lock_guard lock(mutex_);
            accounts[slot].swap(made);
        });
    }

    std::shared_ptr<Account> at(std::size_t slot) {
        const std::lock_guard lock(mutex_);
        return accounts[slot];
    }

    std::mutex mutex_;
};

TEST_F(Soak, LosesNoUpdateAndEndsWithNothingMapped) {
    const char* const given = std::getenv("TENON_SOAK_RELOADS"); // NOLINT(concurrency-mt-unsafe)
    const long wanted = given ? std::stol(given) : 600;
    {
        std::array<std::jthread, 8> threads;
        auto seed = static_cast<std::uint32_t>(20261226 + 100 * GTEST_FLAG_GET(random_seed));
        for (std::jthread& each : threads)
            each = std::jthread([&, random = std::mt19937(++seed)]() mutable {
                while (reloads < wanted && !HasFailure()) step(random);
            });
    }
    accounts = {};
    for (const tenon::Plugin& each : plugins)
        while (each.is_loaded()) each.unload();
    for (const tenon::Plugin& each : plugins) EXPECT_TRUE(each.wait_unmapped(patience));
    EXPECT_EQ(mapped_copies("ledger"), 0U);
    EXPECT_TRUE(moves > 0 && unloads > 0);
    std::cout << reloads << " reloads moved " << moves << " objects, among " << unloads
              << " unloads and " << updates << " updates\n";
}

} // namespace
} // namespace test
