// Functions: dynamic calls through the C API, method tables, and temporaries as arguments.
#include <cstdint>

#include "support/types.hpp"

namespace test {
namespace {

class FunctionCalls : public WithRuntime {
public:
    static tenon::Value call(tn_object* function, const std::vector<tn_value>& arguments = {}) {
        tn_value result{};
        ok(tn_function_call, function, arguments.data(), arguments.size(), &result);
        return tenon::Value::adopt(result);
    }

    const tenon::Function<double(std::int8_t, double)> scale = [](std::int8_t by, double number) {
        note("scale");
        return by * number;
    };
};

TEST_F(FunctionCalls, PassTheArgumentsAndGiveTheResult) {
    EXPECT_EQ(call(scale.handle(), {tn_value_int(-3), tn_value_float(1.5)}).as<double>(), -4.5);
    EXPECT_EQ(take_log(), Log{"scale"});
}

TEST_F(FunctionCalls, ConvertNumbersThatFit) {
    EXPECT_EQ(call(scale.handle(), {tn_value_uint(127), tn_value_int(2)}).as<double>(), 254);
}

TEST_F(FunctionCalls, GiveNoneForVoid) {
    const tenon::Function<void()> ring = [] { note("ring"); };
    tn_value result = tn_value_int(1);
    ok(tn_function_call, ring.handle(), nullptr, 0U, &result);
    EXPECT_EQ(tn_value_kind(result), TN_KIND_NONE);
    EXPECT_EQ(take_log(), Log{"ring"});
}

TEST_F(FunctionCalls, ReleaseAResultThatIsNotWanted) {
    const tenon::Type type = add("t.Made");
    tenon::Weak<> made;
    const tenon::Function<tenon::Ref<>()> make = [&] {
        tenon::Ref<> object = type.create();
        made = object;
        note("made");
        return object;
    };
    ok(tn_function_call, make.handle(), nullptr, 0U, nullptr);
    EXPECT_EQ(take_log(), Log{"made"});
    EXPECT_FALSE(made.lock());
}

TEST_F(FunctionCalls, CopyTheBorrowedResultOfACFunctionWithoutAnInvoker) {
    std::string text = "tenon";
    const auto prefix = [](void* context, std::uint32_t size) {
        return tn_value_string(static_cast<std::string*>(context)->data(), size);
    };
    tn_function_desc desc{};
    desc.size = sizeof desc;
    desc.call = reinterpret_cast<tn_fn>(+prefix);
    desc.context = &text;
    ok(tn_shape_parse, "str(u32)", &desc.shape);
    tn_object* function = nullptr;
    ok(tn_function_new, nullptr, &desc, &function);
    const tenon::Value result = call(function, {tn_value_int(3)});
    tn_object_release(function);
    text[0] = 'p';
    EXPECT_EQ(result.as<std::string>(), "ten");
}

TEST_F(FunctionCalls, RefuseWhatIsNotAFunction) {
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "the function", call(nullptr));
    EXPECT_FAILS(TN_WRONG_TYPE, "t.Plain is not a function",
                 call(add("t.Plain").create().handle()));
}

TEST_F(FunctionCalls, RefuseBadArgumentsWithoutRunningTheFunction) {
    const tn_value one = tn_value_int(1);
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "takes 2 arguments, not 1", call(scale.handle(), {one}));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "takes 2 arguments, not 3",
                 call(scale.handle(), {one, one, one}));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "the array of arguments",
                 ok(tn_function_call, scale.handle(), nullptr, 2U, nullptr));
    EXPECT_FAILS(TN_OUT_OF_RANGE, "argument 1", call(scale.handle(), {tn_value_int(128), one}));
    EXPECT_FAILS(TN_WRONG_TYPE, "argument 2", call(scale.handle(), {one, tn_value_c_string("x")}));
    EXPECT_EQ(take_log(), Log{});
}

TEST_F(FunctionCalls, ReturnTheErrorThatTheFunctionRaises) {
    const tenon::Function<int()> refuse = []() -> int { throw tenon::Error(TN_LIMIT, "too many"); };
    EXPECT_FAILS(TN_LIMIT, "too many", call(refuse.handle()));
    EXPECT_EQ(tn_function_call(refuse.handle(), nullptr, 0, nullptr, nullptr), TN_LIMIT);
}

TEST_F(FunctionCalls, FailOnceTheObjectWhoseStartHookMadeThemIsGone) {
    struct Starter {
        void start() {
            function = [this] { return number; };
        }
        int number = 7;
        tenon::Function<int()> function;
    };
    tenon::Ref<> starter = runtime
                               .add_type(tenon::type<Starter>("t.Starter")
                                             .on_start<&Starter::start>()
                                             .property<&Starter::function>("function"))
                               .create();
    const auto function = starter.get<tenon::Function<int()>>("function");
    EXPECT_EQ(call(function.handle()).as<int>(), 7);
    starter.reset();
    EXPECT_FAILS(TN_WRONG_STATE, "made this function is gone", call(function.handle()));
}

class TableFunctions : public WithRuntime {
public:
    TableFunctions() {
        add("t.Face",
            {parent(TN_TYPE_INTERFACE), code(TN_MEMBER_OWN_METHOD, gives<1>, "given", "i32()"),
             member(TN_MEMBER_OWN_METHOD, "declared", "i32()")});
    }

    template <int Number> static int gives(void*) { return Number; }

    // Logs the result of the table's function for `method`, or "null" if there is no function.
    static void log_result(tn_table* table, const char* method) {
        const auto function = reinterpret_cast<int (*)(void*)>(tn_table_get(table, method));
        note(function ? std::to_string(function(nullptr)) : "null");
    }
};

TEST_F(TableFunctions, AreTheTypesOwnOrInheritedOrTheDefault) {
    const tn_member face = interface("t.Face");
    const tn_member log = hook(TN_MEMBER_TABLE_INIT, log_result, "given");
    add("t.Plain", {face, log}).create();
    add("t.Own", {face, code(TN_MEMBER_METHOD, gives<2>, "given", "i32()"), log}).create();
    add("t.Heir", {parent("t.Own"), face, log}).create();
    EXPECT_EQ(take_log(), (Log{"1", "2", "2"}));
}

TEST_F(TableFunctions, AreWhatWasLastSet) {
    const auto replace = [](tn_table* table, const char* method) {
        log_result(table, method);
        ok(tn_table_set, table, method, "i32()", reinterpret_cast<tn_fn>(gives<3>));
        log_result(table, method);
    };
    const tenon::Ref<> object =
        add("t.Setter", {interface("t.Face"), hook(TN_MEMBER_TABLE_INIT, replace, "given")})
            .create();
    EXPECT_EQ(take_log(), (Log{"1", "3"}));
    EXPECT_EQ(object.call("given").as<int>(), 3);
}

TEST_F(TableFunctions, AreNullForAMethodWithoutCodeAndForNullArguments) {
    const auto log_all = [](tn_table* table, void*) {
        for (const char* method : {"declared", "unheard", ""}) log_result(table, method);
        log_result(table, nullptr);
        log_result(nullptr, "given");
    };
    add("t.Reader", {interface("t.Face"), code(TN_MEMBER_METHOD, gives<2>, "given", "i32()"),
                     code(TN_MEMBER_TABLE_INIT, log_all)})
        .create();
    EXPECT_EQ(take_log(), Log(5, "null"));
}

using TemporaryHandles = WithRuntime;

TEST_F(TemporaryHandles, CanBePassedToFunctionsThatBorrow) {
    const auto name_of = [](tenon::Borrowed<> object) { return object.type_name(); };
    const tenon::Type type = add("t.Passed");
    EXPECT_EQ(name_of(type.create()), "t.Passed");
    EXPECT_EQ(name_of(runtime.queue()), TN_TYPE_QUEUE);
    EXPECT_EQ(tenon::Function<std::string(tenon::Borrowed<>)>(name_of)(type.create()), "t.Passed");
    EXPECT_EQ(tenon::Function<std::string(tenon::Ref<>)>(name_of)(type.create()), "t.Passed");
}

// A temporary report gives no reference into itself.
static_assert(!std::is_reference_v<decltype(std::declval<tenon::Report>().holders())>);
static_assert(!std::is_reference_v<decltype(std::declval<tenon::Report>().text())>);
static_assert(!std::is_reference_v<decltype(std::declval<tenon::ReloadReport>().moved_by_type())>);

} // namespace
} // namespace test
