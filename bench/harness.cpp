#include "harness.hpp"

#include <algorithm>
#include <chrono>
#include <stdexcept>

namespace bench {
namespace {

constexpr int rounds = 201;
constexpr int batch_rounds = 7;
constexpr double sample_ns = 1e6; // Short enough that most samples escape preemption.

std::optional<std::chrono::nanoseconds> counted;
bool is_one_sample = false;

class Sampler {
public:
    Sampler(const Loop& loop, std::int64_t batch)
        : loop_(&loop), count_(std::max<std::int64_t>(batch, 1)) {
        if (batch > 0 && !is_one_sample) loop(batch); // Starts threads, and warms the allocator.
        while (batch == 0 && std::min({elapsed_ns(), elapsed_ns(), elapsed_ns()}) < sample_ns)
            count_ *= 2;
    }

    void sample() { samples_.push_back(elapsed_ns() / static_cast<double>(count_)); }

    double median() {
        std::ranges::sort(samples_);
        return samples_[samples_.size() / 2];
    }

private:
    double elapsed_ns() const {
        counted.reset();
        const auto start = std::chrono::steady_clock::now();
        (*loop_)(count_);
        return static_cast<double>(
            counted.value_or(std::chrono::steady_clock::now() - start).count());
    }

    const Loop* loop_;
    std::int64_t count_;
    std::vector<double> samples_;
};

} // namespace

Result measure(const Row& row) {
    Sampler tenon(row.tenon, row.batch);
    std::vector<std::pair<std::string, Sampler>> peers;
    for (const Peer& peer : row.peers)
        if (peer.loop) peers.emplace_back(peer.name, Sampler(peer.loop, row.batch));

    // Taking turns gives every side the same share of the machine's moods.
    const int full_rounds = row.batch > 0 ? batch_rounds : rounds;
    for (int round = 0; round < (is_one_sample ? 1 : full_rounds); ++round) {
        tenon.sample();
        for (auto& [name, sampler] : peers) sampler.sample();
    }

    Result result{tenon.median(), std::nullopt, row.peers.front().name};
    for (auto& [name, sampler] : peers)
        if (!result.peer || sampler.median() < *result.peer)
            result = {result.tenon, sampler.median(), name};
    return result;
}

void take_one_sample() { is_one_sample = true; }

void count_only(std::chrono::nanoseconds time) { counted = time; }

void check(bool holds, const char* file, int line) {
    if (!holds)
        throw std::logic_error(std::string(file) + ":" + std::to_string(line) +
                               ": the work went wrong");
}

} // namespace bench
