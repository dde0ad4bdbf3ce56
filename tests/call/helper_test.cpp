#include <filesystem>
#include <stdexcept>

#include "support/engines.hpp"
#include "support/files.hpp"

namespace test {
namespace {

__extension__ using Integer128 = __int128;

std::uint64_t common_divisor(std::uint64_t a, std::uint64_t b) {
    return b == 0 ? a : common_divisor(b, a % b);
}
TENON_EXPORT(tenon::helper<&common_divisor>("test.gcd").no_read_globals().no_side_effects());

// `e` meets a single free register, which compilers treat in different ways.
Integer128 every_type(int a, unsigned b, long c, unsigned long d, float f, double g, int& h,
                      Integer128 e, int last) {
    h = last;
    return e * 2 + a + b + c + d + static_cast<int>(f + g);
}

void out_of_paper() { throw std::runtime_error("out of paper"); }

struct Helpers : WithJournal {
    tenon::HelperInfo declared(const std::string& signature) {
        const std::string name = "test.helper" + std::to_string(++count);
        declare_helper(runtime, name, signature, [] {});
        return runtime.helper(name).info();
    }

    int count = 0;
};

TEST_F(Helpers, OneDeclarationIsFoundByNameAndByFunction) {
    for (const tenon::HelperInfo& info :
         {runtime.helper("test.gcd").info(), runtime.helper<&common_divisor>().info()}) {
        EXPECT_EQ(info.name, "test.gcd");
        EXPECT_EQ(info.signature, "u64(u64,u64)");
        EXPECT_EQ(info.flags, TN_HELPER_NO_WRITE_GLOBALS | TN_HELPER_NO_READ_GLOBALS |
                                  TN_HELPER_NO_SIDE_EFFECTS);
    }
    EXPECT_EQ(runtime.helper("test.gcd")(12, 18).as<int>(), 6);
    EXPECT_FAILS(TN_NOT_FOUND, "did you mean test.gcd?", runtime.helper("test.gdc"));
    EXPECT_FAILS(TN_NOT_FOUND, "not exported as a helper", runtime.helper<&out_of_paper>());
    EXPECT_FAILS(TN_MISMATCH,
                 "test.gcd is u64(u64,u64) in its plugin and i32(i32,i32) in the caller",
                 runtime.helper<int(int, int)>("test.gcd"));

    runtime.add_helper(tenon::helper<&common_divisor>("test.other"));
    EXPECT_FAILS(TN_AMBIGUOUS, "test.gcd and test.other", runtime.helper<&common_divisor>());
    EXPECT_FAILS(TN_ALREADY_EXISTS, "twice",
                 runtime.add_helper(tenon::helper<&out_of_paper>("test.gcd")));
}

TEST_F(Helpers, TheSignatureFollowsFromTheType) {
    runtime.add_helper(tenon::helper<&every_type>("test.every"));
    const auto helper = runtime.helper<&every_type>();
    EXPECT_EQ(helper.info().signature, "i128(i32,u32,i64,u64,f32,f64,ptr,i128,i32)");
    int written = 0;
    EXPECT_EQ(helper(-1, 2, -3, 4, 0.5, 1.5, &written, tenon::Int128{1ULL << 63, 5}, 8)
                  .as<tenon::Int128>(),
              (tenon::Int128{4, 11}));
    EXPECT_EQ(written, 8);
    EXPECT_EQ(helper(0, 0, 0, 0, 0, 0, &written, -3, 0).as<tenon::Int128>(),
              (tenon::Int128{0 - 6ULL, -1}));
    EXPECT_FAILS(TN_OUT_OF_RANGE, "cannot call test.every: argument 2: -2 does not fit u32",
                 helper(0, -2, 0, 0, 0, 0, &written, 0, 0));
}

TEST_F(Helpers, AliasesMeanTheirTypes) {
    EXPECT_EQ(declared("int(cptr, env, f16_bits, f32_bits, f64_bits, f32, f64)").signature,
              "i32(ptr,ptr,u32,u32,u64,f32,f64)");
    EXPECT_EQ(declared("tl(tl)").signature, "u64(u64)");
    EXPECT_EQ(declared("tl(tl, u64) guest32").signature, "u32(u32,u64)");
}

TEST_F(Helpers, FlagsImplyOthers) {
    EXPECT_EQ(declared("void()").flags, 0);
    EXPECT_EQ(declared("void() no_read_globals").flags,
              TN_HELPER_NO_READ_GLOBALS | TN_HELPER_NO_WRITE_GLOBALS);
    for (const char* signature : {"noreturn(int)", "void(int) no_return"}) {
        const tenon::HelperInfo info = declared(signature);
        EXPECT_EQ(info.signature, "void(i32)");
        EXPECT_EQ(info.flags, TN_HELPER_NO_RETURN);
    }
}

TEST_F(Helpers, AMalformedDeclarationIsRefusedWithItsColumn) {
    const std::pair<const char*, const char*> mistakes[] = {
        {"i32(void)", "void is only a result) at column 5"},
        {"void(i32, noreturn)", "noreturn is only a result) at column 11"},
        {"i8(i32)", "expected i32, u32, i64, u64, i128, ptr, f32 or f64 at column 1"},
        {"s32(i32)", "at column 1"},
        {"void(str)", "at column 6"},
        {"void() pure", "no_side_effects, no_return or guest32 at column 8"},
        {"i32() no_return", "column 7"},
#ifdef __x86_64__ // Clang follows the ABI elsewhere.
        {"void(i128, i128, i128, i128) clang17", "take the i128 earlier"},
#endif
        {"noreturn() no_side_effects", "column 12"}};
    for (const auto& mistake : mistakes)
        EXPECT_FAILS(TN_INVALID_ARGUMENT, mistake.second, declared(mistake.first));
    EXPECT_NO_THROW(declared("void(tl,tl,tl,tl,tl,tl,tl,tl,tl,tl,tl,tl)"));
    EXPECT_FAILS(TN_LIMIT, "12 arguments at most",
                 declared("void(tl,tl,tl,tl,tl,tl,tl,tl,tl,tl,tl,tl,tl)"));
}

TEST_F(Helpers, TheirTypesAreNotThoseOfMethods) {
    declared("ptr(i128)");
    for (const char* signature : {"ptr", "void(i128)"}) {
        tn_shape shape = 0;
        EXPECT_FAILS(TN_INVALID_ARGUMENT, "expected a type", ok(tn_shape_parse, signature, &shape));
    }
}

TEST_F(Helpers, WhatOneRaisesReachesADynamicCaller) {
    runtime.add_helper(tenon::helper<&out_of_paper>("test.print").no_return());
    EXPECT_FAILS(TN_FAILED, "out of paper", runtime.helper("test.print")());
    load("maths1");
    EXPECT_FAILS(TN_LIMIT, "refused in C", runtime.helper("maths.refuse")(int{TN_LIMIT}));
    declare_helper(runtime, "test.liar", "noreturn()", [] {});
    EXPECT_FAILS(TN_FAILED, "test.liar has returned", runtime.helper("test.liar")());
}

TEST_F(Helpers, AppearInTheManifest) {
    const auto helpers_in = [](const char* plugin) {
        Log found;
        for (const tenon::Record& each : tenon::Manifest(plugin_path(plugin)).records())
            if (each.kind == "HELPER") found.push_back(each.name + " " + each.detail);
        return found;
    };
    EXPECT_THAT(helpers_in("compiler1"),
                testing::ElementsAre("compiler.scale i32(i32) no_read_globals"));
    EXPECT_THAT(helpers_in("maths1"), testing::Contains("maths.refuse noreturn(int)"));

    Log changes;
    for (const tenon::Change& each : tenon::Manifest(plugin_path("maths3"))
                                         .changes_from(tenon::Manifest(plugin_path("maths1"))))
        changes.push_back((each.effect == TN_EFFECT_BREAKS ? "! " : "") + each.text);
    EXPECT_THAT(changes, testing::ElementsAre(
                             "! helper maths.refuse is gone",
                             testing::StartsWith("helper maths.report changes from i64(i64) no_"),
                             testing::StartsWith("! helper maths.version changes from i32()")));
}

TEST_F(Helpers, APluginWhoseManifestDisagreesIsRefused) {
    std::string bytes = read_file(plugin_path("maths1"));
    bytes.replace(bytes.find("noreturn(int)"), 13, "noreturn(i64)"); // The notes come first.
    const TemporaryDirectory directory;
    EXPECT_FAILS(TN_BAD_FILE, "disagree about the helper maths.refuse",
                 runtime.load(directory.write("libmaths.so", bytes)));
    EXPECT_FAILS(TN_NOT_FOUND, "maths.report", runtime.helper("maths.report"));
}

TEST_F(Helpers, AHandleFollowsReloadsAndKeepsNothingMapped) {
    const tenon::Plugin plugin = load("maths1");
    const auto any = runtime.helper("maths.version");
    const auto typed = plugin.helper<int()>("maths.version");
    EXPECT_EQ(typed().as<int>(), 1);
    EXPECT_TRUE(plugin.reload(plugin_path("maths2")).unmapped());
    EXPECT_EQ(typed().as<int>(), 2);
    EXPECT_THAT(journal.take(), testing::ElementsAre("init sees its own", "init sees its own"));

    plugin.reload(plugin_path("maths3"));
    EXPECT_EQ(any().as<int>(), 3);
    EXPECT_FAILS(TN_MISMATCH, "is i64() in its plugin and i32() in the caller", typed());

    EXPECT_TRUE(plugin.unload().unmapped());
    EXPECT_FAILS(TN_NOT_FOUND, "maths.version was a helper of plugin maths", any());
    load("maths1");
    EXPECT_EQ(typed().as<int>(), 1);
    runtime = {};
    EXPECT_FAILS(TN_WRONG_STATE, "the runtime is closed", any());
}

TEST_F(Helpers, ANameThatTwoPluginsUseNeedsThePlugin) {
    load("maths1");
    const tenon::Plugin rival = load("rival");
    EXPECT_FAILS(TN_AMBIGUOUS, "of plugin maths and of plugin rival",
                 runtime.helper("maths.version"));
    EXPECT_EQ(rival.helper("maths.version")().as<int>(), 4);
    EXPECT_FAILS(TN_NOT_FOUND, "plugin rival has no helper test.gcd", rival.helper("test.gcd"));
}

TEST_F(Helpers, TheFirstUseLoadsAPluginFromTheCatalogue) {
    const TemporaryDirectory directory;
    directory.write("libmaths.so", read_file(plugin_path("maths2")));
    const tenon::Plugin plugin = runtime.scan(directory.path()).at(0);
    const auto version = runtime.helper("maths.version");
    EXPECT_FALSE(plugin.is_loaded());
    EXPECT_EQ(version().as<int>(), 2);
    EXPECT_TRUE(plugin.is_loaded());
}

} // namespace
} // namespace test
