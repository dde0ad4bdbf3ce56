// Smooths a signal. Edit it and build it again while stream.py runs.
#include <cstdint>
#include <span>

#include <tenon/tenon.hpp>

struct Filter {
    // `samples` is NumPy's own memory.
    void process(std::span<double> samples) {
        for (double& sample : samples) {
            level += 0.5 * (sample - level); // Try 0.05, which lets less of the noise through.
            sample = level;
        }
        processed += samples.size();
    }

    // A reload carries both over, so the output has no gap and no jump.
    double level = 0;
    std::uint64_t processed = 0;
};

TENON_PLUGIN("filter", "1.0.0");
TENON_EXPORT(tenon::type<Filter>("demo.Filter")
                 .method<&Filter::process>("process")
                 .property<&Filter::processed>("processed")
                 .reloadable());
