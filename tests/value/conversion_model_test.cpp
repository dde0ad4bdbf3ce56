// Compares the converter with a simple model, on random types, values and edits. Tenon matches
// parts by their names. The model instead gives each part an identity that edits never change.
#include <algorithm>
#include <cmath>
#include <random>

#include <tenon/shape.hpp>

#include "support/support.hpp"

namespace conversion_model {
namespace {

using tenon::Value;
using Real = long double; // It holds every 64-bit integer exactly.

struct NumberType {
    const char* name;
    tn_kind kind;
    Real lowest;
    Real highest;
};

constexpr NumberType number_types[] = {
    {"i32", TN_KIND_INT, INT32_MIN, INT32_MAX}, {"i64", TN_KIND_INT, INT64_MIN, INT64_MAX},
    {"i8", TN_KIND_INT, INT8_MIN, INT8_MAX},    {"u8", TN_KIND_UINT, 0, UINT8_MAX},
    {"u16", TN_KIND_UINT, 0, UINT16_MAX},       {"u64", TN_KIND_UINT, 0, UINT64_MAX},
    {"f32", TN_KIND_FLOAT, -1e38, 1e38},        {"f64", TN_KIND_FLOAT, -1e300, 1e300}};
constexpr std::size_t i64 = 1;
constexpr std::size_t f32 = 6;
constexpr int ticks_in_microseconds[] = {1, 1000, 1'000'000, 60'000'000};
constexpr std::size_t array_length = 2;

// The kinds up to Duration may be keys, and those from List on are containers.
enum Kind : std::uint8_t {
    Number,
    String,
    Enum,
    Duration,
    Record,
    Tuple,
    Variant,
    Optional,
    List,
    Set,
    Array,
    Map
};

struct Type {
    Kind kind = Number;
    std::size_t identity = 0;
    std::size_t number = 0; // This is an index into number_types.
    int tick = 1;
    bool is_open = false;
    std::vector<Type> parts{}; // An enum has one for each enumerator. A map has one, a pair.
    bool is_renamed = false;
    std::vector<std::size_t> dropped{}; // These are the fields that are declared as dropped.

    std::string name() const { return (is_renamed ? "renamed" : "n") + std::to_string(identity); }
    std::size_t index_of(const Type& part) const {
        return static_cast<std::size_t>(std::ranges::find(parts, part.identity, &Type::identity) -
                                        parts.begin());
    }
};

struct Datum {
    Real number = 0; // For an enum or a variant, this is the index of the chosen part.
    std::string text{};
    std::vector<Datum> parts{};

    std::size_t index() const { return static_cast<std::size_t>(number); }
    bool operator==(const Datum& other) const {
        return number == other.number && text == other.text && parts == other.parts;
    }
};

// Returns the type of the part at `index` of a value.
const Type& type_of_part(const Type& type, const Datum& datum, std::size_t index) {
    if (type.kind == Variant) return type.parts.at(datum.index());
    return type.parts.at(type.kind == Record || type.kind == Tuple ? index : 0);
}

std::string signature(const Type& type);

std::string list_parts(const Type& type) {
    std::string text;
    for (const Type& each : type.parts) {
        if (type.kind == Enum)
            text += each.name() + '=' + std::to_string(type.index_of(each));
        else if (type.kind == Record)
            text += each.name() + (each.is_renamed ? "|n" + std::to_string(each.identity) : "") +
                    ':' + signature(each);
        else
            text += signature(each);
        text += ',';
    }
    for (const std::size_t each : type.dropped) text += 'n' + std::to_string(each) + ":dropped,";
    return text.substr(0, text.size() - 1);
}

std::string signature(const Type& type) {
    std::string number = number_types[type.number].name;
    const std::string name = "<T" + std::to_string(type.identity) + '>';
    const std::string parts = list_parts(type.kind == Map ? type.parts[0] : type);
    switch (type.kind) {
    case Number: return number;
    case String: return "str";
    case Enum: return "enum" + name + ':' + number + '{' + parts + (type.is_open ? ",...}" : "}");
    case Duration: return "duration<" + number + ',' + std::to_string(type.tick) + "/1000000>";
    case Record: return "record" + name + '{' + parts + '}';
    case Tuple: return "tuple<" + parts + '>';
    case Variant: return "variant<" + parts + '>';
    case Optional: return "opt<" + parts + '>';
    case List: return "list<" + parts + '>';
    case Set: return "set<" + parts + '>';
    case Array: return "array<" + parts + ',' + std::to_string(array_length) + '>';
    default: return "map<" + parts + '>';
    }
}

tn_shape shape_of(const Type& type) { return tenon::Shape::parse(signature(type)).handle(); }

bool fits(Real value, std::size_t number) {
    const NumberType& type = number_types[number];
    if (value < type.lowest || value > type.highest) return false;
    if (type.kind != TN_KIND_FLOAT) return value == std::trunc(value);
    return number == f32 ? value == static_cast<float>(value) : value == static_cast<double>(value);
}

class Generator {
public:
    explicit Generator(unsigned seed) : random_(seed) {}

    Type make_type(Kind kind, int depth) {
        Type type{kind, ++last_identity_};
        choose_number(type);
        type.is_open = one_in(2);
        if (kind == Map) {
            type.parts = {{Tuple, ++last_identity_}};
            type.parts[0].parts = {make_type(any_kind(0), 0), any_type(depth - 1)};
        } else if (kind >= Optional) {
            type.parts = {any_type(depth - 1)};
            if (kind == Optional && type.parts[0].kind == Optional) return type.parts[0];
        } else if (kind == Enum || kind >= Record) {
            for (std::size_t left = 1 + below(3); left > 0; --left) add_part(type, depth - 1);
        }
        return type;
    }

    Datum make_datum(const Type& type) {
        Datum datum;
        std::size_t count = type.parts.size();
        switch (type.kind) {
        case Number:
        case Duration: return {make_number(type)};
        case String: return {0, pick({"", "a", "none", "two words", "\"q\", [x]: {y}\\\n"})};
        case Enum: return {static_cast<Real>(below(count))};
        case Variant: datum.number = static_cast<Real>(below(std::exchange(count, 1))); break;
        case Optional: count = one_in(3) ? 0 : 1; break;
        case Array: count = array_length; break;
        default: count = type.kind >= List ? below(4) : count;
        }
        for (std::size_t i = 0; i < count; ++i) {
            Datum part = make_datum(type_of_part(type, datum, i));
            const auto is_repeated = [&](const Datum& each) {
                return type.kind == Map ? each.parts[0] == part.parts[0]
                                        : type.kind == Set && each == part;
            };
            if (std::ranges::none_of(datum.parts, is_repeated)) datum.parts.push_back(part);
        }
        return datum;
    }

    // An alternative of a variant is known by its type, so it must keep its kind, as must a key.
    void edit(Type& type, bool keeps_kind) {
        if (type.kind == Map) {
            edit(type.parts[0].parts[0], true);
            edit(type.parts[0].parts[1], false);
        } else if (type.kind != Enum) {
            for (Type& each : type.parts) edit(each, type.kind == Variant || type.kind == Optional);
        }
        if (one_in(type.kind == Number ? 2 : 4)) choose_number(type);
        if (type.kind == Record || type.kind == Enum || type.kind == Variant) edit_parts(type);
        if (type.kind >= List && one_in(2))
            type.kind = keeps_kind && type.kind == Map ? Map : pick({List, List, Set, Array});
        if (!keeps_kind) change_kind(type);
    }

private:
    std::size_t below(std::size_t limit) { return random_() % limit; }
    bool one_in(std::size_t count) { return below(count) == 0; }
    template <class T> T pick(std::initializer_list<T> all) {
        return all.begin()[below(all.size())];
    }
    Kind any_kind(int depth) {
        return one_in(5) ? Number : static_cast<Kind>(below(depth > 0 ? Map + 1 : Record));
    }
    Type any_type(int depth) { return make_type(any_kind(depth), depth); }

    void choose_number(Type& type) {
        type.number = below(type.kind == Duration ? i64 + 1
                            : type.kind == Enum   ? f32
                                                  : std::size(number_types));
        if (type.kind == Number && one_in(2)) type.number = f32 + below(2);
        type.tick = ticks_in_microseconds[below(std::size(ticks_in_microseconds))];
    }

    Real make_number(const Type& type) {
        if (type.number > f32 && one_in(2)) return 0.1; // No f32 holds this exactly.
        for (;;) {
            const Real value = one_in(2)
                                   ? pick<Real>({0, 1, 60, 120})
                                   : pick<Real>({-1, 0.5, 0.1, 0.1F, 127, 128, -128, -129, 255, 256,
                                                 60'000, 0x1000001, INT32_MAX, INT32_MIN, INT64_MAX,
                                                 INT64_MIN, UINT64_MAX});
            if (fits(value, type.kind == Duration ? 0 : type.number)) return value;
        }
    }

    // No two alternatives of a variant are alike, unless they have names.
    void add_part(Type& type, int depth) {
        Type part = any_type(type.kind == Enum ? 0 : depth);
        const auto family = [](const Type& each) { return std::min(each.kind, List); };
        if (type.kind == Variant && std::ranges::count(type.parts, family(part), family) > 0)
            part = make_type(Record, 1);
        const auto at = static_cast<std::ptrdiff_t>(below(type.parts.size() + 1));
        type.parts.insert(type.parts.begin() + at, part);
    }

    void edit_parts(Type& type) {
        if (one_in(2)) std::swap(type.parts[0], type.parts[below(type.parts.size())]);
        if (type.kind == Record && one_in(4)) type.parts[0].is_renamed = true;
        if (one_in(4)) add_part(type, 1);
        if (type.parts.size() < 2 || !one_in(5) || type.parts.back().is_renamed) return;
        if (type.kind == Record && one_in(2)) type.dropped.push_back(type.parts.back().identity);
        type.parts.pop_back();
    }

    // The field keeps its identity when an optional is put around it or taken away.
    void change_kind(Type& type) {
        if (type.kind >= List && type.parts[0].kind == Tuple && type.parts[0].parts.size() == 2 &&
            type.parts[0].parts[0].kind < Record && one_in(2))
            type.kind = Map;
        if (!one_in(10)) return;
        Type changed{Optional, type.identity};
        if (type.kind == Optional)
            changed = type.parts[0];
        else
            changed.parts = {type};
        changed.identity = type.identity;
        type = changed;
    }

    std::mt19937 random_;
    std::size_t last_identity_ = 0;
};

struct Refusal {};

// Converts as the manual says, and throws a Refusal where Tenon must fail.
struct Model {
    Datum convert(const Datum& datum, const Type& from, const Type& to) const {
        if (from.kind == Optional && !datum.parts.empty())
            return convert(datum.parts[0], from.parts[0], to);
        if (from.kind == Optional) return convert_none(to);
        switch (to.kind) {
        case Optional: return {0, "", {convert(datum, from, to.parts[0])}};
        case String: return datum;
        case Number: return {convert_number(datum.number, from, to)};
        case Duration: {
            const Real microseconds = datum.number * from.tick;
            require(std::fmod(microseconds, to.tick) == 0 &&
                    fits(microseconds / to.tick, to.number));
            return {microseconds / to.tick};
        }
        case Record: return convert_record(datum, from, to);
        default: return convert_parts(datum, from, to);
        }
    }

    bool is_state;

private:
    static void require(bool holds) {
        if (!holds) throw Refusal();
    }

    static Datum convert_none(const Type& to) {
        if (to.kind == Optional) return {};
        const auto optional = std::ranges::find(to.parts, Optional, &Type::kind);
        require(to.kind == Variant && optional != to.parts.end());
        return {static_cast<Real>(optional - to.parts.begin()), "", {Datum()}};
    }

    // Only a dynamic value may be rounded, and only from one floating-point type to another.
    Real convert_number(Real value, const Type& from, const Type& to) const {
        if (!is_state && number_types[from.number].kind == TN_KIND_FLOAT && to.number == f32)
            return static_cast<float>(value);
        require(fits(value, to.number));
        return value;
    }

    Datum convert_parts(const Datum& datum, const Type& from, const Type& to) const {
        Datum made;
        require(to.kind != Array || datum.parts.size() == array_length);
        if (to.kind == Enum || to.kind == Variant) {
            made.number = static_cast<Real>(to.index_of(from.parts[datum.index()]));
            require(made.index() < to.parts.size());
        }
        for (std::size_t i = 0; i < datum.parts.size(); ++i)
            made.parts.push_back(
                convert(datum.parts[i], type_of_part(from, datum, i), type_of_part(to, made, i)));
        return made;
    }

    // A state may gain any field, and lose none. A dynamic value may gain or lose an optional one.
    Datum convert_record(const Datum& datum, const Type& from, const Type& to) const {
        for (const Type& each : from.parts)
            require(to.index_of(each) < to.parts.size() ||
                    std::ranges::count(to.dropped, each.identity) > 0 ||
                    (!is_state && each.kind == Optional));
        Datum made;
        for (const Type& each : to.parts) {
            const std::size_t i = from.index_of(each);
            const bool is_added = i == from.parts.size();
            require(!is_added || is_state || each.kind == Optional);
            made.parts.push_back(is_added ? zero(each)
                                          : convert(datum.parts[i], from.parts[i], each));
        }
        return made;
    }

    static Datum zero(const Type& type) {
        Datum made;
        const std::size_t count = type.kind == Record || type.kind == Tuple ? type.parts.size()
                                  : type.kind == Array                      ? array_length
                                  : type.kind == Variant                    ? 1
                                                                            : 0;
        for (std::size_t i = 0; i < count; ++i)
            made.parts.push_back(zero(type_of_part(type, made, i)));
        return made;
    }
};

Value converted(tn_value value, const Type& type) {
    tn_value borrowing{};
    tenon::checked(tn_value_convert, value, shape_of(type), &borrowing);
    const Value held = Value::adopt(borrowing);
    return Value(held); // A copy owns all of its contents.
}

tn_value number_value(const Datum& datum, const Type& type) {
    switch (number_types[type.number].kind) {
    case TN_KIND_INT: return tn_value_int(static_cast<std::int64_t>(datum.number));
    case TN_KIND_UINT: return tn_value_uint(static_cast<std::uint64_t>(datum.number));
    default: return tn_value_float(static_cast<double>(datum.number));
    }
}

Value to_value(const Datum& datum, const Type& type) {
    std::vector<Value> owners;
    if (type.kind == Variant) owners.emplace_back(datum.index());
    for (std::size_t i = 0; i < datum.parts.size(); ++i) {
        const Type& part = type_of_part(type, datum, i);
        if (type.kind != Map) owners.push_back(to_value(datum.parts[i], part));
        for (std::size_t half = 0; type.kind == Map && half < 2; ++half)
            owners.push_back(to_value(datum.parts[i].parts[half], part.parts[half]));
    }
    std::vector<tn_value> items(owners.size());
    std::ranges::transform(owners, items.begin(), &Value::handle);
    switch (type.kind) {
    case Number: return Value::adopt(number_value(datum, type));
    case String: return datum.text;
    case Enum: return Value::adopt(tn_value_enumerator(shape_of(type), number_value(datum, type)));
    case Duration: return Value::adopt(tn_value_time(shape_of(type), number_value(datum, type)));
    case Optional: return owners.empty() ? Value() : owners[0];
    case Record: return converted(tn_value_record(shape_of(type), items.data()), type);
    case Variant: return converted(tn_value_variant(shape_of(type), items.data()), type);
    case Map: return converted(tn_value_map(items.data(), items.size() / 2), type);
    default: return converted(tn_value_list(items.data(), items.size()), type);
    }
}

Real read_number(tn_value value, const Type& type) {
    const tn_kind kind = number_types[type.number].kind;
    EXPECT_EQ(tn_value_kind(value), type.kind == Duration ? TN_KIND_TIME : kind);
    if (kind == TN_KIND_INT) return value.as.i;
    if (kind == TN_KIND_UINT) return value.as.u;
    return type.number == f32 ? static_cast<Real>(static_cast<float>(value.as.f)) : value.as.f;
}

Datum to_datum(tn_value value, const Type& type) {
    if (type.kind == Optional)
        return tn_value_kind(value) == TN_KIND_NONE
                   ? Datum()
                   : Datum{0, "", {to_datum(value, type.parts[0])}};
    if (type.kind == String)
        return {0, {static_cast<const char*>(value.as.data), tn_value_size(value)}};
    if (type.kind < Record) return {read_number(value, type)};
    Datum datum;
    if (tn_value_kind(value) == TN_KIND_ARRAY) {
        const Value numbers = converted(value, type);
        for (const Value& each : numbers.as<std::vector<Value>>())
            datum.parts.push_back(to_datum(each.handle(), type.parts[0]));
        return datum;
    }
    const auto* items = static_cast<const tn_value*>(value.as.data);
    std::size_t count = tn_value_size(value);
    if (type.kind == Record || type.kind == Variant) {
        if (tn_value_shape(value) != shape_of(type)) throw std::runtime_error("another shape");
        count = type.kind == Record ? type.parts.size() : 1;
    }
    if (type.kind == Variant) datum.number = items++->as.u;
    for (std::size_t i = 0; i < count; ++i)
        datum.parts.push_back(
            to_datum(type.kind == Map ? tn_value_list(items + 2 * i, 2) : items[i],
                     type_of_part(type, datum, i)));
    return datum;
}

struct Sample {
    explicit Sample(unsigned seed) {
        Generator generator(seed);
        to = from = generator.make_type(Record, 4);
        generator.edit(to, true);
        datum = generator.make_datum(from);
        value = to_value(datum, from);
    }

    friend std::ostream& operator<<(std::ostream& out, const Sample& sample) {
        return out << sample.value.to_string() << "\n from " << signature(sample.from) << "\n to "
                   << signature(sample.to);
    }

    Type from;
    Type to;
    Datum datum;
    Value value;
};

constexpr unsigned samples = 500;

// Returns whether the model accepts the sample.
bool compare(const Sample& sample, Model model,
             const std::function<Value(const Sample&)>& convert) {
    std::optional<Datum> expected;
    try {
        expected = model.convert(sample.datum, sample.from, sample.to);
    } catch (const Refusal&) {
        expected.reset();
    }
    try {
        const Value result = convert(sample);
        EXPECT_TRUE(expected == to_datum(result.handle(), sample.to))
            << sample << "\n gave " << result.to_string() << "\n instead of "
            << (expected ? to_value(*expected, sample.to).to_string() : "a refusal");
    } catch (const tenon::Error& error) {
        EXPECT_FALSE(expected) << sample << "\n failed: " << error.what();
    }
    return expected.has_value();
}

void compare_all(Model model, const std::function<Value(const Sample&)>& convert) {
    unsigned accepted = 0;
    for (unsigned seed = 0; seed < samples; ++seed) {
        accepted += compare(Sample(seed), model, convert) ? 1 : 0;
        ASSERT_FALSE(testing::Test::HasFailure()) << "with the seed " << seed;
    }
    EXPECT_GT(accepted, samples / 4);
    EXPECT_GT(samples - accepted, samples / 8);
}

TEST(ConversionModel, AgreesOnDynamicValues) {
    compare_all({.is_state = false},
                [](const Sample& sample) { return converted(sample.value.handle(), sample.to); });
}

TEST(ConversionModel, AgreesOnState) {
    compare_all({.is_state = true}, [](const Sample& sample) {
        const std::string text = signature(sample.to);
        tn_member members[3] = {};
        members[0].kind = TN_MEMBER_RELOADABLE;
        members[1].kind = TN_MEMBER_STATE;
        members[1].size = sizeof(tn_value);
        members[1].alignment = alignof(tn_value);
        members[2].kind = TN_MEMBER_CARRIED;
        members[2].name = "held";
        members[2].text = text.c_str();
        members[2].size = sizeof(tn_value);
        const tn_type_desc desc{sizeof desc, "model.Holder", members, 3, sizeof(tn_member)};
        const tenon::Runtime runtime;
        const tn_type* type = nullptr;
        tenon::checked(tn_runtime_add_type, runtime.handle(), &tn_this_module, &desc, &type);

        const tn_value entry[] = {tn_value_c_string("held"), sample.value.handle()};
        const Value state = Value::adopt(tn_value_map(entry, 1));
        return tenon::Type(type).create_from(state).state().field("held");
    });
}

TEST(ConversionModel, FormattingAndParsingRoundTrips) {
    for (unsigned seed = 0; seed < samples; ++seed) {
        const Sample sample(seed);
        ASSERT_TRUE(to_datum(sample.value.handle(), sample.from) == sample.datum) << sample;
        tn_value read{};
        ASSERT_NO_THROW(tenon::checked(tn_value_parse, sample.value.to_string().c_str(),
                                       shape_of(sample.from), &read))
            << sample;
        const Value parsed = Value::adopt(read);
        ASSERT_TRUE(to_datum(read, sample.from) == sample.datum)
            << sample << "\n was read as " << parsed.to_string();
    }
}

} // namespace
} // namespace conversion_model
