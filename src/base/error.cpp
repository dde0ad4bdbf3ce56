#include "base/error.hpp"

#include <new>

namespace {

// This error is allocated at start-up, before memory can run out, and is never released.
tn_error* const out_of_memory = new tn_error(TN_NO_MEMORY, "out of memory");

} // namespace

tn_error* tn_error_new(tn_status code, const char* message) noexcept {
    try {
        return new tn_error(code == TN_OK ? TN_FAILED : code, message ? message : "");
    } catch (const std::bad_alloc&) {
        return tn_error_retain(out_of_memory);
    }
}

tn_error* tn_error_retain(tn_error* error) noexcept {
    if (error) error->retain();
    return error;
}

void tn_error_release(tn_error* error) noexcept {
    if (error) error->release();
}

tn_status tn_error_code(const tn_error* error) noexcept { return error ? error->code : TN_OK; }

const char* tn_error_message(const tn_error* error) noexcept {
    return error ? error->message.c_str() : "";
}

tn_error* tn_error_new_with_data(tn_status code, const char* message, void* data,
                                 void (*destroy)(void*)) noexcept {
    if (!data || !destroy) return tn_error_new(code, message);
    tn_error::Data owned(data, destroy);
    try {
        return new tn_error(code == TN_OK ? TN_FAILED : code, message ? message : "", false,
                            std::make_shared<const tn_error::Data>(std::move(owned)));
    } catch (const std::bad_alloc&) {
        return tn_error_retain(out_of_memory);
    }
}

void* tn_error_data(const tn_error* error, void (*destroy)(void*)) noexcept {
    const bool has_it = error && error->data && error->data->get_deleter() == destroy;
    return has_it ? error->data->get() : nullptr;
}
