// Foreign calls, and generated code.
#include <memory>
#include <sstream>

#include <ffi.h>

#include <tenon/jit.hpp>

#include "peers/native.hpp"
#include "rows.hpp"

namespace bench {
namespace {

namespace jit = tenon::jit;

struct Registers {
    std::int64_t x[16];
};

// As a translator would: five times an address, a load, two computations and a store, then a
// branch.
void write_thirty(const jit::Ir& ir, std::span<const jit::I64> x, void* memory) {
    const jit::Label taken = ir.label();
    for (std::size_t i = 0; i < 5; ++i) {
        const auto index = ir.temp<jit::I64>();
        ir.bit_and(index, x[i], 56);
        ir.load(x[i + 1], {memory, 0, index});
        ir.add(x[i + 6], x[i + 1], x[i + 2]);
        ir.shl(x[i + 11], x[i + 6], 3);
        ir.store(x[i + 11], {memory, 64, index});
    }
    ir.add(x[0], x[0], 1);
    ir.branch(TN_LT, x[0], x[15], taken);
    ir.chain(1);
    ir.place(taken);
    ir.chain(2);
}

} // namespace

Row foreign_call() {
    const tenon::Foreign ours(&native::add, "int(int, int)", tn_jit_thunk);
    struct Prepared {
        ffi_type* types[2] = {&ffi_type_sint, &ffi_type_sint};
        ffi_cif cif{};
    };
    const auto prepared = std::make_shared<Prepared>();
    check(ffi_prep_cif(&prepared->cif, FFI_DEFAULT_ABI, 2, &ffi_type_sint, prepared->types) ==
          FFI_OK);
    const auto theirs = [prepared] {
        int a = 2;
        int b = 3;
        void* arguments[] = {&a, &b};
        ffi_arg result = 0;
        ffi_call(&prepared->cif, reinterpret_cast<tn_fn>(&native::add), &result, arguments);
        return result;
    };

    // The compiler is not to know the values, or even their kinds.
    const auto call_ours = [ours, values = std::array{tn_value_int(2), tn_value_int(3)}] {
        tn_value result{};
        tn_foreign_call(hide(ours.handle()), hide(values.data()), 2, &result, nullptr);
        return result.as.i;
    };
    check(call_ours() == 5 && theirs() == 5);
    return {"foreign_call",
            repeat([call_ours] { keep(call_ours()); }),
            {{"ffi_call", repeat([theirs] { keep(theirs()); })}}};
}

// The helper has no flags, so each call is followed by the check for an error.
Row helper_call() {
    const auto runtime = std::make_shared<tenon::Runtime>();
    runtime->load(HELPERS);
    const auto cache = std::make_shared<jit::CodeCache>(*runtime, jit::CodeCacheOptions{8});
    const jit::Ir ir(*cache);
    const auto left = ir.temp<jit::I64>();
    const auto sum = ir.temp<jit::I32>();
    const jit::Label again = ir.label();
    ir.load(left, {jit::Ir::env()});
    ir.place(again);
    ir.call(runtime->helper<int(int, int)>("bench.add"), sum, sum, 1);
    ir.sub(left, left, 1);
    ir.branch(TN_GT, left, 0, again);
    ir.extend<int>(left, sum);
    ir.exit(left);
    cache->compile(0, ir);

    const auto ours = [runtime, cache](std::int64_t count) {
        check(std::cmp_equal(cache->run(0, &count).value, count));
    };
    const auto theirs = [](std::int64_t count) {
        const auto add = hide(&native::add);
        int total = 0;
        for (std::int64_t i = count; i > 0; --i) total = add(total, 1);
        check(total == count);
    };
    return {"helper_call", ours, {{"a loop in C", theirs}}};
}

std::string compile_time() {
    const tenon::Runtime runtime;
    const jit::CodeCache cache(runtime, {sizeof(Registers)});
    std::vector<jit::I64> x;
    for (std::size_t i = 0; i < std::size(Registers().x); ++i)
        x.push_back(cache.add_global<jit::I64>(std::to_string(i), 8 * i,
                                               i < 8 ? jit::Use::Hot : jit::Use::Plain));
    const jit::Ir ir(cache);
    std::int64_t memory[16] = {};
    const auto write = [&] {
        ir.clear();
        write_thirty(ir, x, memory);
    };
    write();
    const Result times =
        measure({"", repeat([&] { cache.compile(0, ir); }), {{"", repeat(write)}}});
    Registers registers{};
    check(cache.run(0, &registers).value == 1 && registers.x[0] == 1);

    std::ostringstream text;
    text.precision(2);
    text << "A block of 30 operations takes " << times.peer.value_or(0) / 1000
         << " us to write, and " << times.tenon / 1000 << " us to compile in place of another.";
    return text.str();
}

} // namespace bench
