// Runs guest code, and translates it as it is first reached.
#pragma once

#include <map>
#include <string>

#include "cpu/block.hpp"

namespace rv64 {

class Translator {
public:
    Translator(const Ram& ram, bool is_interpreted);

    // From hart.pc, until the budget is spent or the hart has something else to attend to.
    void run(Hart& hart);

    // For fence.i.
    void drop_changed_blocks();

private:
    struct Source {
        const char* in_ram;
        std::string as_translated;
    };

    void translate(u64 key);

    const Ram ram_;
    const jit::CodeCache cache_;
    const Globals globals_;
    const jit::Ir ir_;
    std::map<u64, Source> sources_;
};

} // namespace rv64
