// The signatures that ordinary C++ types get, and values of those types as text and back.
#include <array>
#include <atomic>
#include <deque>
#include <filesystem>
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <queue>
#include <set>
#include <stack>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <variant>

#include <sys/resource.h>

#include "support/support.hpp"

namespace ordinary {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

enum class Mode : std::uint8_t { Idle = 0, Run = 200 };
enum Unscoped { Below = -3, Zero = 0, Above = 5 };
// NOLINTNEXTLINE(*-enum-initial-value)
enum class Code { Fine = 0, First = 1001, Second, Far = 0x40000000 };
enum class Letter : char { Comma = ',', Bracket = '(' };
enum class Identifier : std::uint32_t {};

struct Tag {};
struct Point : Tag {
    double x = 0;
    double y = 0;
};

struct Node {
    std::string name;
    std::vector<Node> children;
    std::unique_ptr<Node> next;
};

struct Raw {
    int grid[2][2];
    const int id = 7;
};

class Account {
public:
    int balance() const { return balance_; }

private:
    std::mutex mutex_;
    std::atomic<int> balance_ = 3;
    TENON_STATE(mutex_, balance_);
};

class Celsius {
public:
    explicit Celsius(float degrees = 0) : degrees_(degrees) {}
    float degrees() const { return degrees_; }

private:
    float degrees_;
};

namespace other {
struct Point {
    int row;
};
} // namespace other

} // namespace
} // namespace ordinary

template <> struct tenon::Representation<ordinary::Celsius> {
    static float pack(const ordinary::Celsius& value) { return value.degrees(); }
    static ordinary::Celsius unpack(float degrees) {
        if (degrees < -273) throw std::invalid_argument("too cold");
        return ordinary::Celsius(degrees);
    }
};

namespace ordinary {
namespace {

template <class T> std::string signature_of() { return std::string(tenon::Shape::of<T>().text()); }

// Parses the text as a T, and writes that T as text again.
template <class T> std::string through(const char* text) {
    return tenon::Value(tenon::Value::parse<T>(text)).to_text();
}

template <class T> std::string refusal(const char* text) {
    try {
        return "accepted as " + through<T>(text);
    } catch (const tenon::Error& error) {
        return error.what();
    }
}

TEST(OrdinaryTypes, EnumeratorsAreFoundWithoutAMacro) {
    EXPECT_EQ(signature_of<Mode>(), "enum<Mode>:u8{Idle=0,Run=200,...}");
    EXPECT_EQ(signature_of<Unscoped>(), "enum<Unscoped>:i32{Below=-3,Zero=0,Above=5,...}");
    EXPECT_EQ(signature_of<Code>(),
              "enum<Code>:i32{Fine=0,First=1001,Second=1002,Far=1073741824,...}");
    EXPECT_EQ(signature_of<Letter>(), "enum<Letter>:u8{Bracket=40,Comma=44,...}");
    EXPECT_EQ(signature_of<Identifier>(), "u32");
    EXPECT_EQ(through<Mode>("200"), "Run");
    EXPECT_EQ(through<Mode>("7"), "7");
    EXPECT_THAT(refusal<Mode>("Walk"), HasSubstr("Walk is not a Mode; use one of Idle, Run"));
}

TEST(OrdinaryTypes, FieldsAreFoundWithoutAMacro) {
    EXPECT_EQ(signature_of<Point>(), "record<Point>{x:f64,y:f64}");
    EXPECT_EQ(signature_of<Node>(),
              "record<Node>{name:str,children:list<record<Node>>,next:opt<record<Node>>}");
    EXPECT_EQ(signature_of<Raw>(), "record<Raw>{grid:array<array<i32,2>,2>,id:i32}");
    EXPECT_EQ(signature_of<Account>(), "record<Account>{balance_:i32,mutex_:dropped}");
    EXPECT_EQ((signature_of<std::tuple<Point, other::Point, Point>>()),
              "tuple<record<Point>{x:f64,y:f64},record<Point#2>{row:i32},record<Point>>");
    EXPECT_EQ(
        through<Node>(
            "{name: a, children: [{name: b, children: []}], next: {name: c, children: []}}"),
        R"(Node{name: "a", children: [Node{name: "b", children: [], next: none}], next: Node{name: "c", children: [], next: none}})");
    EXPECT_EQ(through<Raw>("{id: 9, grid: [[1, 2], [3, 4]]}"),
              "Raw{grid: [[1, 2], [3, 4]], id: 9}");
    EXPECT_EQ(tenon::Value(Account()).field("balance_").as<int>(), 3);
    EXPECT_THAT(refusal<Point>("{x: 1}"), HasSubstr("field y is missing"));
    EXPECT_THAT(refusal<Point>("{x: 1, y: 2, z: 3}"), HasSubstr("Point has no field z"));
}

TEST(OrdinaryTypes, ContainersKeepTheirContents) {
    EXPECT_EQ(through<std::deque<int>>("[3, 1]"), "[3, 1]");
    EXPECT_EQ(through<std::list<std::string>>("[b, a]"), R"(["b", "a"])");
    EXPECT_EQ(through<std::forward_list<Mode>>("[Run, Idle]"), "[Run, Idle]");
    EXPECT_EQ(through<std::set<int>>("[3, 1]"), "[1, 3]");
    EXPECT_EQ(through<std::multiset<int>>("[3, 1, 3]"), "[1, 3, 3]");
    EXPECT_EQ(through<std::unordered_set<std::string>>("[a]"), R"(["a"])");
    EXPECT_EQ((through<std::map<int, std::vector<bool>>>("{2: [true], 1: []}")),
              "{1: [], 2: [true]}");
    EXPECT_EQ((through<std::unordered_map<std::string, Point>>("{a: {x: 1, y: 2}}")),
              R"({"a": Point{x: 1, y: 2}})");
    EXPECT_EQ((through<std::multimap<int, int>>("[[1, 2], [1, 3]]")), "[[1, 2], [1, 3]]");
    EXPECT_EQ((through<std::pair<bool, std::filesystem::path>>("[yes, /a/b]")),
              R"([true, "/a/b"])");
    EXPECT_EQ(tenon::Value::parse<std::queue<std::unique_ptr<int>>>("[4, none]").back(), nullptr);
    EXPECT_EQ(tenon::Value::parse<std::stack<int>>("[4, 5]").top(), 5);
    EXPECT_EQ(tenon::Value::parse<std::priority_queue<int>>("[4, 9, 5]").top(), 9);
    EXPECT_THAT(refusal<std::set<int>>("[1, 1]"), HasSubstr("the key 1 occurs twice"));
    EXPECT_THAT((refusal<std::array<int, 2>>("[1]")), HasSubstr("expected 2 elements but got 1"));
}

TEST(OrdinaryTypes, AVariantNamesItsAlternative) {
    using Choice = std::variant<std::monostate, int, std::string, Point>;
    EXPECT_EQ(through<Choice>("5"), "{i32: 5}");
    EXPECT_EQ(through<Choice>("{str: 5}"), R"({str: "5"})");
    EXPECT_EQ(through<Choice>("none"), "{tuple<>: []}");
    EXPECT_EQ(through<Choice>("Point{x: 1, y: 2}"), "{Point: Point{x: 1, y: 2}}");
    EXPECT_EQ(through<Choice>("{Point: Point{x: 1, y: 2}}"), "{Point: Point{x: 1, y: 2}}");
    EXPECT_THAT((refusal<std::variant<short, long>>("1")), HasSubstr("say which of i16, i64"));
}

TEST(OrdinaryTypes, DurationsAndTimesKeepTheirUnits) {
    using Date = std::chrono::sys_time<std::chrono::milliseconds>;
    EXPECT_EQ(signature_of<std::chrono::milliseconds>(), "duration<i64,1/1000>");
    EXPECT_EQ(tenon::Value(2s).as<std::chrono::milliseconds>(), 2000ms);
    EXPECT_THROW(tenon::Value(1500ms).as<std::chrono::seconds>(), tenon::Error);
    EXPECT_THROW(tenon::Value(2s).as<int>(), tenon::Error);
    EXPECT_THROW(tenon::Value(Date()).as<std::chrono::seconds>(), tenon::Error);
    EXPECT_EQ(through<std::chrono::milliseconds>("0.1 s"), "100ms");
    EXPECT_EQ(through<std::chrono::seconds>("-2min"), "-120s");
    EXPECT_EQ(through<std::chrono::duration<double>>("250ms"), "0.25s");
    EXPECT_EQ(through<Date>("2026-03-01T13:00:00.5+01:00"), "2026-03-01T12:00:00.5Z");
    EXPECT_EQ(through<Date>("2026-03-01T12:00:00.25-01:30"), "2026-03-01T13:30:00.25Z");
    EXPECT_EQ(through<Date>("1969-12-31T23:59:59.999Z"), "1969-12-31T23:59:59.999Z");
    EXPECT_THAT(refusal<Date>("2026-03-01T13:00:00"), HasSubstr("needs a time zone"));
    EXPECT_THAT(refusal<Date>("2026-02-30T13:00:00Z"), HasSubstr("expected a time"));
    EXPECT_THAT(refusal<std::chrono::seconds>("3 weeks"), HasSubstr("expected a duration"));
}

TEST(OrdinaryTypes, ATaughtClassTravelsAsItsRepresentation) {
    EXPECT_EQ(signature_of<std::vector<Celsius>>(), "list<f32>");
    EXPECT_EQ(tenon::Value(21.5).as<Celsius>().degrees(), 21.5F);
    EXPECT_THAT(refusal<std::vector<Celsius>>("[1, -300]"), HasSubstr("element 1: too cold"));
}

TEST(OrdinaryTypes, AValueThatNestsTooDeepIsRefused) {
#ifndef __OPTIMIZE__
    // Without optimisation, and under a sanitiser, each level takes many times the usual stack.
    rlimit stack{};
    getrlimit(RLIMIT_STACK, &stack);
    stack.rlim_cur = std::min<rlim_t>(stack.rlim_max, 64 << 20);
    setrlimit(RLIMIT_STACK, &stack);
#endif
    Node first;
    Node* last = &first;
    for (int i = 0; i < 600; ++i) last = (last->next = std::make_unique<Node>()).get();
    EXPECT_THAT([&] { tenon::Value{first}; },
                testing::ThrowsMessage<tenon::Error>(HasSubstr("values nest 512 deep at most")));
    std::string text;
    for (int i = 0; i < 100'000; ++i) text += "{next: ";
    EXPECT_THAT(refusal<Node>(text.c_str()), HasSubstr("values nest 512 deep at most"));
}

TEST(OrdinaryTypes, AShapeTellsItsParts) {
    const tenon::Shape node = tenon::Shape::of<Node>();
    EXPECT_EQ(node.kind(), TN_SHAPE_RECORD);
    EXPECT_EQ(node.name(), "Node");
    ASSERT_EQ(node.size(), 3);
    EXPECT_EQ(node.label(1), "children");
    EXPECT_EQ(node.part(1).part(), node);
    EXPECT_EQ(tenon::Shape::parse(node.part(1).text()), node.part(1));
    EXPECT_EQ(node.part(1), tenon::Shape::of<std::vector<Node>>());
    const tenon::Shape mode = tenon::Shape::of<Mode>();
    EXPECT_EQ(mode.size(), 2);
    EXPECT_EQ(mode.label(1), "Run");
    EXPECT_EQ(mode.enumerator(1).as<int>(), 200);
    EXPECT_EQ(tn_shape_number(mode.handle()), TN_U8);
    EXPECT_EQ(tn_shape_length(tenon::Shape::of<std::array<int, 3>>().handle()), 3);
    EXPECT_EQ(tn_shape_offset(tenon::Shape::parse("struct<P>{a:u8,b:f64}").handle(), 1), 8);
    std::uint64_t denominator = 0;
    EXPECT_TRUE(tn_shape_tick(tenon::Shape::of<std::chrono::milliseconds>().handle(), nullptr,
                              &denominator));
    EXPECT_EQ(denominator, 1000);
}

} // namespace
} // namespace ordinary
