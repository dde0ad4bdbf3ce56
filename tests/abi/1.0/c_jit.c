// A helper, a foreign call and generated code, all from C.
#include <stdio.h>
#include <string.h>

#include <tenon/jit.h>

#define CHECK(condition) \
    if (!(condition)) return fprintf(stderr, "line %d: %s\n", __LINE__, #condition), 1

static int32_t halve(int32_t number) {
    if (number % 2) tn_raise(tn_error_new(TN_OUT_OF_RANGE, "it is odd"));
    return number / 2;
}
TN_HELPER("halve", "int(int) no_read_globals", halve);

static bool says(tn_error* error, const char* text) {
    const bool found = strstr(tn_error_message(error), text) != NULL;
    tn_error_release(error);
    return found;
}

static int call_foreign(void) {
    const tn_foreign_desc desc = {sizeof desc, "u64(str)", NULL, (tn_fn)strlen, tn_jit_thunk};
    const tn_value text = tn_value_string("tenon", 3);
    tn_foreign* length = NULL;
    tn_value result;
    tn_shape string = 0;
    CHECK(tn_foreign_new(&desc, &length, NULL) == TN_OK);
    CHECK(tn_foreign_call(length, &text, 1, &result, NULL) == TN_OK && result.as.u == 3);
    CHECK(tn_shape_parse("str", &string, NULL) == TN_OK);
    CHECK(tn_foreign_argument(length, 0) == string && tn_foreign_argument(length, 1) == 0);
    tn_foreign_release(length);
    return 0;
}

static int run_code(tn_code_cache* cache, tn_helper* helper) {
    tn_operand number;
    tn_operand again;
    tn_ir* ir = NULL;
    tn_error* error = NULL;
    CHECK(tn_code_cache_add_global(cache, "number", TN_SCALAR_I32, 0, 0, &number, NULL) == TN_OK);
    CHECK(tn_ir_new(cache, &ir, NULL) == TN_OK);

    // A mistake that nobody looks at fails the compilation.
    tn_ir_call(ir, helper, TN_OPERANDS(number, tn_ir_env()), NULL);
    tn_ir_emit(ir, TN_OP_EXIT, TN_OPERANDS(tn_ir_constant(TN_SCALAR_I64, 0)), NULL);
    CHECK(tn_code_cache_compile(cache, 0, ir, &error) == TN_WRONG_TYPE);
    CHECK(says(error, "operation 1 (call halve): operand 2 is ptr, not i32"));

    tn_ir_clear(ir);
    tn_ir_label(ir, 0, &again, NULL);
    tn_ir_emit(ir, TN_OP_LABEL, TN_OPERANDS(again), NULL);
    tn_ir_call(ir, helper, TN_OPERANDS(number, number), NULL);
    tn_ir_emit(ir, TN_OP_JUMP, TN_OPERANDS(again), NULL);
    CHECK(tn_code_cache_compile(cache, 0, ir, NULL) == TN_OK);
    tn_ir_free(ir);

    int32_t env = 56;
    tn_exit exit;
    CHECK(tn_code_cache_run(cache, 0, &env, &exit, &error) == TN_OUT_OF_RANGE);
    CHECK(says(error, "it is odd") && env == 7);
    return 0;
}

int main(void) {
    tn_runtime* runtime = NULL;
    tn_helper* helper = NULL;
    tn_code_cache* cache = NULL;
    CHECK(tn_runtime_new(&runtime, NULL) == TN_OK);
    CHECK(tn_runtime_helper_of(runtime, (tn_fn)halve, &helper, NULL) == TN_OK);
    CHECK(tn_code_cache_new(SIZE_MAX, 0, &cache, NULL) == TN_LIMIT);
    CHECK(tn_code_cache_new(sizeof(int32_t), 0, &cache, NULL) == TN_OK);
    const int status = run_code(cache, helper) || call_foreign();
    tn_code_cache_free(cache);
    tn_helper_release(helper);
    tn_runtime_close(runtime);
    tn_runtime_release(runtime);
    return status;
}
