// Runs guest code, and translates it as it is first reached.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "cpu/block.hpp"

namespace rv64 {

class Translator {
public:
    Translator(const Ram& ram, bool is_interpreted);

    // From hart.pc, until the budget is spent or the hart has something else to attend to.
    void run(Hart& hart);

    // After a store there.
    void drop_changed_blocks(u64 address);

    const Ram& ram() const { return memory_.ram; }

private:
    void watch(u64 address, u64 size) const;
    void translate(u64 key);

    const std::unique_ptr<std::uint8_t, void (*)(void*)> watched_lines_;
    const Memory memory_;
    const jit::CodeCache cache_;
    const Globals globals_;
    const jit::Ir ir_;
    std::map<u64, std::string> sources_; // Of the blocks, as they were translated.
    std::size_t translated_bytes_ = 0;
};

} // namespace rv64
