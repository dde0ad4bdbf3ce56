// A plugin: a name, the generation that now serves it, and those that linger.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "object/types/runtime.hpp"
#include "plugin/generations.hpp"

// It belongs to its runtime, and a handle to it is a reference to that.
struct tn_plugin {
    tn_plugin(tn_runtime& of, std::string_view named) : runtime(of), name(named) {}

    void load(tenon::core::Image image);
    std::unique_ptr<tn_report> reload(const char* path, tenon::core::Clock::time_point deadline);
    std::unique_ptr<tn_report> unload();

    // Undoes every load and refuses more. If another call is changing the plugin, that one does so
    // as it ends.
    void close() noexcept;

    std::string version();

    tn_runtime& runtime;
    const std::string name;
    tenon::core::Generations generations;

private:
    class Turn;

    // These two need no turn, so that a call which a reload waits for can make them.
    bool count_load(const tenon::core::Image& image);
    std::size_t count_unload(bool even_the_last);

    void require_loaded() const;
    void make_current(tenon::core::SharedPtr<tenon::core::Generation> next) noexcept;
    void withdraw() noexcept;
    void end_turn(std::unique_lock<std::mutex> lock) noexcept;

    std::mutex mutex_;
    tenon::core::SharedPtr<tenon::core::Generation> current_; // Changes only during a turn.
    std::size_t loads_ = 0;
    std::condition_variable turn_ended_;
    std::thread::id turn_;
    bool closed_ = false;
    std::string version_;
};
