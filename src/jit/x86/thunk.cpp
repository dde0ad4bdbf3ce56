// Implements tn_jit_thunk(). A thunk is generated code that unpacks an array of tn_value into the
// arguments of a C function, calls the function, and returns its result as a tn_value.
#include <tenon/thunk.h>

#include <map>

#include "base/failure.hpp"
#include "base/limits.hpp"
#include "base/mutex.hpp"
#include "jit/x86/assembly.hpp"

namespace tenon::jit {

using core::fail;
using core::require;

namespace {

// Emits code that converts the C function's result to a tn_value, which is returned with its tag in
// rax and its payload in rdx. An i128 is left as it is.
void wrap_result(Assembly& out, tn_scalar result) {
    tn_kind kind = TN_KIND_UINT;
    switch (result) {
    case TN_SCALAR_I128: return;
    case TN_SCALAR_VOID: kind = TN_KIND_NONE, out.xor_(x86::edx, x86::edx); break;
    case TN_SCALAR_BOOL: kind = TN_KIND_BOOL, out.movzx(x86::edx, x86::al); break;
    case TN_SCALAR_I8: kind = TN_KIND_INT, out.movsx(x86::rdx, x86::al); break;
    case TN_SCALAR_I16: kind = TN_KIND_INT, out.movsx(x86::rdx, x86::ax); break;
    case TN_SCALAR_I32: kind = TN_KIND_INT, out.movsxd(x86::rdx, x86::eax); break;
    case TN_SCALAR_I64: kind = TN_KIND_INT, out.mov(x86::rdx, x86::rax); break;
    case TN_SCALAR_U8: out.movzx(x86::edx, x86::al); break;
    case TN_SCALAR_U16: out.movzx(x86::edx, x86::ax); break;
    case TN_SCALAR_U32: out.mov(x86::edx, x86::eax); break;
    case TN_SCALAR_F32: out.cvtss2sd(x86::xmm0, x86::xmm0); [[fallthrough]];
    case TN_SCALAR_F64: kind = TN_KIND_FLOAT, out.movq(x86::rdx, x86::xmm0); break;
    default: out.mov(x86::rdx, x86::rax);
    }
    out.mov(x86::eax, static_cast<std::uint32_t>(kind));
}

// Generates the thunk for one prototype. An f32, which must be narrowed from a double, and an i128,
// which is read through a pointer, are first copied to the frame above the stack arguments.
CodeMemory::Code compile_thunk(CodeMemory& memory, const tn_prototype& prototype) {
    const std::span arguments(prototype.arguments, prototype.count);
    constexpr std::int32_t frame_bytes = 2 * Assembly::argument_bytes + 8;
    Assembly out(memory);
    out.sub(x86::rsp, frame_bytes);
    out.mov(x86::r11, x86::rdi);
    out.mov(x86::r10, x86::rdx);

    std::vector<asmjit::Operand> sources;
    const auto stage = [&] {
        const auto offset = static_cast<std::int32_t>(8 * sources.size());
        return sources.emplace_back(x86::qword_ptr(x86::rsp, Assembly::argument_bytes + offset))
            .as<x86::Mem>();
    };
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const x86::Mem given = x86::qword_ptr(
            x86::r10, static_cast<std::int32_t>(i * sizeof(tn_value) + offsetof(tn_value, as)));
        if (arguments[i] == TN_SCALAR_F32) {
            out.cvtsd2ss(x86::xmm15, given);
            out.movq(stage(), x86::xmm15);
        } else if (arguments[i] == TN_SCALAR_I128) {
            out.mov(x86::rax, given);
            out.movups(x86::xmm15, x86::xmmword_ptr(x86::rax));
            out.movups(stage().cloneResized(16), x86::xmm15);
            stage();
        } else {
            sources.push_back(given);
        }
    }
    const CallLayout layout(system_v, prototype);
    out.pass_arguments(layout, sources);
    out.mov(x86::eax, layout.floats); // A variadic function needs the count of float registers.
    out.call(x86::r11);
    wrap_result(out, prototype.result);
    out.add(x86::rsp, frame_bytes);
    out.ret();
    return out.finish();
}

// Caches the thunks of the process. The instance is never destroyed, because the destructor of a
// global variable may call a thunk during exit.
struct Thunks {
    core::Mutex mutex;
    CodeMemory memory TENON_GUARDED_BY(mutex);
    std::map<std::vector<std::size_t>, CodeMemory::Code> by_prototype TENON_GUARDED_BY(mutex);
};

tn_invoker thunk_for(const tn_prototype& prototype) {
    if (prototype.size < sizeof prototype)
        fail(TN_INVALID_ARGUMENT, "the prototype gives its size as {}", prototype.size);
    if (prototype.count > core::limits::arguments)
        fail(TN_LIMIT, "a call takes {} arguments at most", core::limits::arguments);
    if (prototype.count > 0) require(prototype.arguments, "the array of arguments");
    std::vector<std::size_t> key = {prototype.result, prototype.gap};
    key.insert(key.end(), prototype.arguments, prototype.arguments + prototype.count);

    static Thunks& thunks = *new Thunks;
    const core::Lock lock(thunks.mutex);
    CodeMemory::Code& code = thunks.by_prototype[key];
    if (!code) code = compile_thunk(thunks.memory, prototype);
    return reinterpret_cast<tn_invoker>(code.get());
}

} // namespace
} // namespace tenon::jit

tn_status tn_jit_thunk(const tn_prototype* prototype, tn_invoker* thunk,
                       tn_error** error) noexcept {
    using namespace tenon::jit;
    return tenon::core::guard(error, [&] {
        require(thunk, "the thunk");
        *thunk = thunk_for(require(prototype, "the prototype"));
    });
}
