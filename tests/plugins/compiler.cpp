// A plugin whose objects compile calls of its own helpers, as a translator does.
#include <stdexcept>

#include <tenon/jit.hpp>

namespace {

int scale(int number) {
    if (number < 0) throw std::domain_error("the number is negative");
    return number * 10 * VERSION;
}

template <bool Moves> struct Compiler {
    std::uint64_t run(int number) {
        namespace jit = tenon::jit;
        for (;;) {
            const auto key = static_cast<std::uint64_t>(number);
            if (const tn_exit exit = cache.run(key); exit.reason == TN_EXIT_DONE) return exit.value;
            const jit::Ir ir(cache);
            const auto scaled = ir.temp<jit::I32>();
            const auto wide = ir.temp<jit::I64>();
            ir.call<&scale>(scaled, number);
            ir.extend<int>(wide, scaled);
            ir.exit(wide);
            cache.compile(key, ir);
        }
    }

    tenon::jit::CodeCache cache{tenon::Runtime::current()};
    TENON_STATE(TENON_FRESH(cache));
};

} // namespace

TENON_PLUGIN("compiler", TN_DETAIL_QUOTE(VERSION));
TENON_EXPORT(tenon::helper<&scale>("compiler.scale").no_read_globals());
TENON_EXPORT(tenon::type<Compiler<true>>("compiler.Moving")
                 .method<&Compiler<true>::run>("run")
                 .reloadable());
TENON_EXPORT(tenon::type<Compiler<false>>("compiler.Staying").method<&Compiler<false>::run>("run"));
