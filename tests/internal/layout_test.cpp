#include <gmock/gmock.h>

#include "jit/x86/layout.hpp"

namespace tenon::jit {
namespace {

// "r0 f0 s8": an integer register, a float register and a stack offset, with + for the extension of
// a sign and z for that with zeros.
std::string spell(const Convention& convention, const std::vector<tn_scalar>& arguments) {
    const tn_prototype prototype{sizeof prototype,
                                 TN_SCALAR_VOID,
                                 static_cast<std::uint32_t>(arguments.size()),
                                 arguments.data(),
                                 0,
                                 0};
    std::string text;
    for (const auto& [place, index, size] : CallLayout(convention, prototype).words)
        text += "rfs"[static_cast<int>(place)] + std::to_string(index) +
                (size == CallLayout::Size::SignExtended   ? "+ "
                 : size == CallLayout::Size::ZeroExtended ? "z "
                                                          : " ");
    return text;
}

constexpr tn_scalar i32 = TN_SCALAR_I32;
constexpr tn_scalar i64 = TN_SCALAR_I64;
constexpr tn_scalar i128 = TN_SCALAR_I128;
constexpr tn_scalar f32 = TN_SCALAR_F32;

TEST(CallLayout, FillsRegistersAndThenStackSlots) {
    EXPECT_EQ(spell(system_v, {i64, f32, i64, i64, i64, i64, i64, i64, f32, i64}),
              "r0 f0 r1 r2 r3 r4 r5 s0 f1 s8 ");
    EXPECT_EQ(spell(system_v, std::vector(10, f32)), "f0 f1 f2 f3 f4 f5 f6 f7 s0 s8 ");
}

TEST(CallLayout, KeepsAPairWholeAndAligned) {
    EXPECT_EQ(spell(system_v, {i64, i128}), "r0 r1 r2 ");
    EXPECT_EQ(spell(system_v, {i64, i64, i64, i64, i64, i128, i64, i64, i128}),
              "r0 r1 r2 r3 r4 s0 s8 r5 s16 s32 s40 ");
}

TEST(CallLayout, FollowsTheDescriptionOfTheConvention) {
    const std::vector arguments = {i32, TN_SCALAR_U32, f32, f32, i128};
    EXPECT_EQ(spell({2, 1, 16, true}, arguments), "r0+ r1z f0 s0 s16 s24 ");
    EXPECT_EQ(spell({1, 2, 8, false}, arguments), "r0 s0 f0 f1 s8 s16 ");
}

} // namespace
} // namespace tenon::jit
