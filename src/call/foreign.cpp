// The C API of foreign functions: any C function, called with dynamic values from its signature.
#include <tenon/foreign.h>

#include <memory>

#include "base/descriptor.hpp"
#include "call/plain_function.hpp"
#include "convert/arguments.hpp"

using namespace tenon::core;

// Inline code in the public headers reads a tn_foreign* as a tn_shortcut*, so that base must come
// first. The struct therefore counts its own references: deriving from Counted would put a vtable
// pointer at its start.
struct tn_foreign : tn_shortcut {
    using Library = std::unique_ptr<tn_library, decltype(&tn_library_release)>;

    tn_foreign(Library held, Prototype prototype, tn_fn address, tn_thunk_maker make_thunk)
        : tn_shortcut{}, library(std::move(held)),
          function(std::move(prototype), address, make_thunk) {
        static_cast<tn_shortcut&>(*this) = function.shortcut();
    }

    std::atomic<std::size_t> references = 1;
    const Library library;
    const PlainFunction function;
};

tn_status tn_foreign_new(const tn_foreign_desc* desc, tn_foreign** foreign,
                         tn_error** error) noexcept {
    return guard(error, [&] {
        require(foreign, "the foreign function");
        require_descriptor(desc, "the descriptor");
        Prototype prototype = Prototype::of_foreign(require_name(desc->signature, "the signature"));
        tn_foreign::Library library(tn_library_retain(desc->library), tn_library_release);
        tn_fn address = desc->address;
        if (!address) {
            if (!desc->library)
                fail(TN_INVALID_ARGUMENT, "the address is null, and no library is loaded");
            if (prototype.name.empty())
                fail(TN_INVALID_ARGUMENT,
                     "\"{:.200}\" names no function; write it as in \"f64 pow(f64, f64)\"",
                     desc->signature);
            tn_symbol symbol{};
            tn_error* missing = nullptr;
            if (tn_library_symbol(desc->library, prototype.name.c_str(), &symbol, &missing) !=
                TN_OK)
                throw Failure(missing);
            library.reset(symbol.library);
            address = reinterpret_cast<tn_fn>(symbol.address);
        }
        *foreign = std::make_unique<tn_foreign>(std::move(library), std::move(prototype), address,
                                                desc->make_thunk)
                       .release();
    });
}

tn_foreign* tn_foreign_retain(tn_foreign* foreign) noexcept {
    if (foreign) foreign->references.fetch_add(1, std::memory_order_relaxed);
    return foreign;
}

void tn_foreign_release(tn_foreign* foreign) noexcept {
    if (foreign && foreign->references.fetch_sub(1, std::memory_order_acq_rel) == 1) delete foreign;
}

tn_shape tn_foreign_argument(const tn_foreign* foreign, size_t index) noexcept {
    if (!foreign) return 0;
    const std::vector<Prototype::Type>& arguments = foreign->function.prototype().arguments;
    return index < arguments.size() ? arguments[index].shape->id : 0;
}

tn_status tn_foreign_call_slow(const tn_foreign* foreign, const tn_value* arguments, size_t count,
                               tn_value* result, tn_error** error) noexcept {
    return guard(error, [&] {
        const PlainFunction& function = require(foreign, "the foreign function").function;
        const std::string_view name = function.prototype().name;
        hand_over(function.call(name.empty() ? "the function" : name, arguments, count, nullptr),
                  result);
    });
}
