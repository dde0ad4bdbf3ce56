#include "type/type.hpp"

constinit tenon::core::Mutex tenon::core::types_mutex;

const char* tn_type_name(const tn_type* type) noexcept { return type ? type->name.c_str() : ""; }

const char* tn_type_plugin(const tn_type* type) noexcept {
    return type ? type->plugin.c_str() : "";
}

tn_runtime* tn_type_runtime(const tn_type* type) noexcept {
    return type ? &type->runtime : nullptr;
}

uint32_t tn_type_id(const tn_type* type) noexcept { return type ? type->id : 0; }
