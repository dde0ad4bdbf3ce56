#include "call/prototype.hpp"

#include <algorithm>

#include <elf.h>

#include <tenon/helper.h>

#include "base/limits.hpp"
#include "base/platform/linker.hpp"
#include "value/scanner.hpp"

namespace tenon::core {
namespace {

// The names of the scalar types in signatures, indexed by tn_scalar.
constexpr std::string_view scalar_names[] = {"void", "i32", "u32",  "i64", "u64", "ptr", "i128",
                                             "f32",  "f64", "bool", "i8",  "u8",  "i16", "u16"};

constexpr std::pair<std::string_view, std::string_view> scalar_aliases[] = {
    {"int", "i32"},      {"cptr", "ptr"},     {"env", "ptr"},
    {"f16_bits", "u32"}, {"f32_bits", "u32"}, {"f64_bits", "u64"}};

// The names of a helper's flags in signatures. Element i names the flag 1 << i.
constexpr std::string_view flag_names[] = {"no_write_globals", "no_read_globals", "no_side_effects",
                                           "no_return"};

std::optional<tn_scalar> scalar_named(std::string_view name) {
    for (const auto& [alias, meaning] : scalar_aliases)
        if (name == alias) name = meaning;
    const auto* const found = std::ranges::find(scalar_names, name);
    if (found == std::end(scalar_names)) return std::nullopt;
    return static_cast<tn_scalar>(found - scalar_names);
}

Prototype::Type scalar_type(tn_scalar scalar) {
    const std::string_view signature = scalar == TN_SCALAR_PTR    ? "u64"
                                       : scalar == TN_SCALAR_I128 ? TN_I128_SIGNATURE
                                                                  : scalar_names[scalar];
    return {&Shape::parse(signature), scalar};
}

class PrototypeParser {
public:
    explicit PrototypeParser(Scanner& in) : in_(in) {}

    Prototype helper() {
        if (in_.accept("noreturn")) made_.flags = TN_HELPER_NO_RETURN;
        made_.result = made_.flags ? scalar_type(TN_SCALAR_VOID) : helper_type(true);
        arguments([&] { made_.arguments.push_back(helper_type(false)); });
        bool is_guest32 = false;
        while (in_.peek() != '\0') {
            if (in_.accept("guest32"))
                is_guest32 = true;
            else if (!compiler())
                flag();
        }
        const auto resolve_guest_word = [&](Prototype::Type& type) {
            if (!type.shape) type = scalar_type(is_guest32 ? TN_SCALAR_U32 : TN_SCALAR_U64);
        };
        resolve_guest_word(made_.result);
        std::ranges::for_each(made_.arguments, resolve_guest_word);
        in_.expect_end();
        return std::move(made_);
    }

    Prototype foreign() {
        made_.result = foreign_type(true);
        if (in_.peek() != '(') made_.name = in_.word("a name or '('");
        arguments([&] {
            if (made_.arguments.empty() &&
                in_.accept("void")) { // C writes "(void)" for no arguments.
                if (in_.peek() != ')') in_.expected("')'");
            } else if (made_.fixed || made_.arguments.empty() || !in_.accept("...")) {
                foreign_argument();
            } else {
                made_.fixed = made_.arguments.size();
            }
        });
        compiler();
        in_.accept(';');
        in_.expect_end();
        return std::move(made_);
    }

private:
    template <class Read> void arguments(Read read) {
        in_.expect('(');
        if (in_.accept(')')) return;
        do {
            const std::size_t column = in_.column();
            read();
            if (made_.arguments.size() > limits::arguments)
                fail(TN_LIMIT,
                     "a call takes {} arguments at most, and there is another at column {}",
                     limits::arguments, column);
        } while (in_.accept(','));
        if (!in_.accept(')')) in_.expected("',' or ')'");
    }

    std::optional<tn_scalar> next_scalar(bool is_result) {
        const std::optional<tn_scalar> scalar = scalar_named(in_.next_word());
        if (!is_result && (scalar == TN_SCALAR_VOID || in_.next_word() == "noreturn"))
            in_.expected(fmt::format("an argument ({} is only a result)", in_.next_word()));
        return scalar;
    }

    // Reads the type of a helper's result or argument. The type `tl` is a word of the emulated
    // (guest) machine. Its shape is left null here, because the later flag `guest32` decides its
    // width.
    Prototype::Type helper_type(bool is_result) {
        if (in_.accept("tl")) return {nullptr, TN_SCALAR_U64};
        const std::optional<tn_scalar> scalar = next_scalar(is_result);
        if (!scalar || *scalar > TN_SCALAR_F64)
            in_.expected("i32, u32, i64, u64, i128, ptr, f32 or f64");
        in_.word("a type");
        return scalar_type(*scalar);
    }

    // Reads an optional "clang17" or "clang19", which says which Clang built the function, and
    // returns false if neither comes next. On x86-64, Clang before 20 departs from the psABI when
    // an i128 does not fit in the registers: Clang 18 and 19 leave the last register unused, and
    // earlier versions split the i128 or do not align it.
    bool compiler() {
        const bool is_older = in_.accept("clang17");
        if (!is_older && !in_.accept("clang19")) return false;
        if (linker::machine() != EM_X86_64 ||
            std::ranges::count(made_.arguments, TN_SCALAR_I128, &Prototype::Type::scalar) == 0)
            return true;
        std::size_t free_registers = 6;
        for (std::size_t index = 0; index < made_.arguments.size(); ++index) {
            const tn_scalar scalar = made_.arguments[index].scalar;
            if (scalar == TN_SCALAR_F32 || scalar == TN_SCALAR_F64) continue;
            const std::size_t needed = scalar == TN_SCALAR_I128 ? 2 : 1;
            if (scalar == TN_SCALAR_VOID || (is_older && needed == 2 && free_registers < 2))
                fail(TN_INVALID_ARGUMENT,
                     "that Clang may not pass these arguments as the ABI says; "
                     "take the i128 earlier, or build with Clang 20 or GCC");
            if (needed == 2 && free_registers == 1) made_.gap = index;
            free_registers -= std::min(needed, free_registers);
        }
        return true;
    }

    void flag() {
        const auto* const found = std::ranges::find(flag_names, in_.next_word());
        if (found == std::end(flag_names))
            in_.expected(
                "no_write_globals, no_read_globals, no_side_effects, no_return or guest32");
        std::uint32_t& flags = made_.flags;
        flags |= 1U << (found - flag_names);
        if (flags & (TN_HELPER_NO_READ_GLOBALS | TN_HELPER_NO_SIDE_EFFECTS))
            flags |= TN_HELPER_NO_WRITE_GLOBALS;
        if ((flags & TN_HELPER_NO_RETURN) &&
            (made_.result.scalar != TN_SCALAR_VOID || (flags & TN_HELPER_NO_SIDE_EFFECTS)))
            fail(TN_INVALID_ARGUMENT,
                 "a helper that does not return has no result, and has side effects, but see "
                 "column {}",
                 in_.column());
        in_.word("a flag");
    }

    Prototype::Type foreign_type(bool is_result) {
        if (const std::optional<tn_scalar> scalar = next_scalar(is_result)) {
            in_.word("a type");
            return scalar_type(*scalar);
        }
        constexpr std::string_view keywords[] = {"str", "list", "buffer", "opt", "struct", "enum"};
        const std::size_t column = in_.column();
        if (std::ranges::count(keywords, in_.next_word()) == 0)
            in_.expected("a type such as i32, u64, f64, ptr, str, list<u8> or buffer<u8>");
        const Shape& shape = Shape::read(in_);
        if (shape.form == Shape::Form::Struct) return {&shape, TN_SCALAR_VOID};
        if (shape.form == Shape::Form::Enum)
            return {&shape, scalar_named(number_info[shape.number].name).value_or(TN_SCALAR_I32)};

        const Shape& target = shape.form == Shape::Form::Optional ? shape.part() : shape;
        const bool is_array =
            (target.form == Shape::Form::List || target.form == Shape::Form::Buffer) &&
            target.part().form == Shape::Form::Number;
        if (target.form != Shape::Form::String && (is_result || !is_array))
            Scanner::expected_at(column, is_result ? "str or ptr, since C gives no sizes,"
                                                   : "a string, or a list or buffer of numbers,");
        return {&shape, TN_SCALAR_PTR};
    }

    void foreign_argument() {
        const std::size_t column = in_.column();
        const tn_scalar scalar = made_.arguments.emplace_back(foreign_type(false)).scalar;
        if (made_.fixed && (scalar == TN_SCALAR_F32 || scalar >= TN_SCALAR_BOOL))
            Scanner::expected_at(column, "i32 or f64, to which C widens what follows \"...\",");
    }

    Scanner& in_;
    Prototype made_;
};

} // namespace

Prototype Prototype::of_helper(std::string_view text) {
    return scan_signature(text, [](Scanner& in) { return PrototypeParser(in).helper(); });
}

Prototype Prototype::of_foreign(std::string_view text) {
    return scan_signature(text, [](Scanner& in) { return PrototypeParser(in).foreign(); });
}

std::string Prototype::types_text() const {
    std::string spelt = fmt::format("{}(", scalar_names[result.scalar]);
    for (const Type& each : arguments)
        spelt.append(&each == arguments.data() ? "" : ",").append(scalar_names[each.scalar]);
    return spelt + ')';
}

std::string Prototype::text() const {
    std::string spelt = types_text();
    for (std::size_t bit = 0; bit < std::size(flag_names); ++bit)
        if (flags >> bit & 1) spelt.append(" ").append(flag_names[bit]);
    return spelt;
}

} // namespace tenon::core
