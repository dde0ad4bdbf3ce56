// The compiler draws the signatures as it goes, from fixed seeds.
#include "signatures.hpp"

#include <cstring>
#include <tuple>
#include <type_traits>
#include <utility>

#include <tenon/detail/define.h>

extern "C" signatures::Table table;

namespace signatures {
namespace {

__extension__ using Pair = __int128;
using Types = std::tuple<std::int32_t, std::uint32_t, std::int64_t, std::uint64_t, void*, Pair,
                         float, double, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t>;
constexpr const char* names[] = {"i32", "u32", "i64", "u64", "ptr", "i128",
                                 "f32", "f64", "i8",  "u8",  "i16", "u16"};

constexpr std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15;
    return (bits ^ bits >> 29) * 0xd6e8feb86659fd93 + 1;
}

// Each arity has ten functions. Some are nearly all floats or integers, so that both kinds of
// register run out, and some have the small integers that only foreign functions take.
constexpr std::size_t draw(std::size_t function, std::size_t position) {
    const std::uint64_t roll = mix(mix(function * 16 + position)) >> 32;
    switch (function / 13) {
    case 0:
    case 1: return roll % 16 == 0 ? 5 : roll % 16 < 13 ? 6 : 7;
    case 2:
    case 3: return roll % 8 < 3 ? 5 : roll % 5;
    case 4:
    case 5: return roll % 12;
    default: return roll % 8;
    }
}

template <std::size_t Function, std::size_t Position>
using Type = std::tuple_element_t<draw(Function, Position), Types>;

template <class T> Slot slot_of(T value) {
    Slot slot{};
    std::memcpy(&slot, &value, sizeof value);
    return slot;
}

template <class T> T value_in(const Slot& slot) {
    T value;
    std::memcpy(&value, &slot, sizeof value);
    return value;
}

template <class R, class... A> R hash(A... arguments) {
    std::uint64_t sum = 1;
    ((sum = mix(mix(sum ^ slot_of(arguments).low) ^ slot_of(arguments).high)), ...);
    table.last_hash = sum;
    if constexpr (std::is_floating_point_v<R>)
        return static_cast<R>(sum % 65536) / 8;
    else
        return value_in<R>({sum, mix(sum)});
}

template <std::size_t F, std::size_t... P> Function make(std::index_sequence<P...>) {
    return {{names[draw(F, 15)], names[draw(F, P)]...},
            reinterpret_cast<void (*)()>(&hash<Type<F, 15>, Type<F, P>...>),
            []([[maybe_unused]] const Slot* arguments) {
                const volatile auto opaque = &hash<Type<F, 15>, Type<F, P>...>;
                return slot_of(opaque(value_in<Type<F, P>>(arguments[P])...));
            }};
}

template <std::size_t... F> Table make_table(std::index_sequence<F...>) {
    return {{make<F>(std::make_index_sequence<F % 13>())...}, 0, TN_DETAIL_COMPILER ""};
}

} // namespace
} // namespace signatures

signatures::Table table = signatures::make_table(std::make_index_sequence<signatures::count>());
