// Class structs, and the storage of each level.
#include <atomic>
#include <cstring>
#include <latch>
#include <thread>

#include "support/types.hpp"

namespace test {
namespace {

using Classes = WithRuntime;

struct ShapeClass {
    tn_class base;
    int (*sides)();
    int per_class;
};

struct SquareClass {
    ShapeClass base;
    int (*parent_sides)();
    int added;
};

void log_class(tn_class* klass, const char* data) {
    WithRuntime::note(std::string(data) + " " + tn_type_name(klass->type));
}

template <class Struct = tn_class> const Struct& class_of(const tenon::Object& object) {
    return *reinterpret_cast<const Struct*>(tn_object_class(object.handle()));
}

TEST_F(Classes, AreBuiltOnceAtFirstUseAfterTheirParents) {
    const tenon::Type child =
        add("t.Child", {parent("t.Parent"), hook(TN_MEMBER_CLASS_INIT, log_class, "init")});
    const tenon::Type base = add("t.Parent", {hook(TN_MEMBER_CLASS_INIT, log_class, "init")});
    EXPECT_EQ(tn_type_peek_class(child.handle()), nullptr);
    EXPECT_EQ(take_log(), Log{});
    const tenon::Ref<> first = child.create();
    EXPECT_EQ(&class_of(first), &class_of(child.create()));
    EXPECT_EQ(&class_of(first), tn_type_peek_class(child.handle()));
    EXPECT_EQ(tn_class_parent(&class_of(first)), &class_of(base.create()));
    EXPECT_EQ(take_log(), (Log{"init t.Parent", "init t.Child"}));
}

TEST_F(Classes, RacingThreadsBuildOneClass) {
    for (int round = 0; round < 50; ++round) {
        const std::string base = "t.Base" + std::to_string(round);
        const auto slow = [](tn_class* klass, const char* data) {
            std::this_thread::yield();
            log_class(klass, data);
        };
        add(base, {hook(TN_MEMBER_CLASS_INIT, slow, "init")});
        const tenon::Type types[] = {
            add(base + "a", {parent(base.c_str()), hook(TN_MEMBER_CLASS_INIT, slow, "init")}),
            add(base + "b", {parent(base.c_str()), hook(TN_MEMBER_CLASS_INIT, slow, "init")})};
        std::latch start(4);
        {
            std::vector<std::jthread> threads(4);
            for (std::size_t i = 0; i < threads.size(); ++i)
                threads[i] = std::jthread([&, i] {
                    start.arrive_and_wait();
                    EXPECT_TRUE(types[i % 2].create().is(base));
                });
        }
        ASSERT_THAT(take_log(), testing::UnorderedElementsAre("init " + base, "init " + base + "a",
                                                              "init " + base + "b"));
    }
}

TEST_F(Classes, StartAsACopyOfTheParentsAndOverrideOnlyTheirOwn) {
    add("t.Shape", {sized(TN_MEMBER_CLASS, sizeof(ShapeClass)),
                    code(TN_MEMBER_CLASS_INIT, [](ShapeClass* klass, void*) {
                        klass->sides = [] { return 1; };
                        klass->per_class = 9;
                    })});
    add("t.Blob", {parent("t.Shape")});
    add("t.Square",
        {parent("t.Shape"), sized(TN_MEMBER_CLASS, sizeof(SquareClass)),
         code(TN_MEMBER_CLASS_INIT, [](SquareClass* klass, void*) {
             note(std::to_string(klass->base.per_class) + " " + std::to_string(klass->added));
             klass->parent_sides = klass->base.sides;
             klass->base.sides = [] {
                 return 3 + reinterpret_cast<const SquareClass*>(tn_class_self())->parent_sides();
             };
         })});
    add("t.Tile", {parent("t.Square")});
    const auto sides = [&](const char* type) {
        const tenon::Ref<> object = runtime.create(type);
        tn_frame* const frame = tn_enter(object.handle(), nullptr);
        const int count = class_of<ShapeClass>(object).sides();
        EXPECT_EQ(tn_leave(frame), nullptr);
        return count;
    };
    EXPECT_EQ(sides("t.Square"), 4);
    EXPECT_EQ(sides("t.Tile"), 4) << "a class size of zero inherits";
    EXPECT_EQ(sides("t.Shape"), 1);
    EXPECT_EQ(sides("t.Blob"), 1);
    EXPECT_EQ(take_log(), Log{"9 0"});
}

TEST_F(Classes, InitialiseRootFirstAndFinaliseInReverse) {
    const auto hooks = [](const char* base_init, const char* init, const char* fini,
                          const char* base_fini) {
        return std::vector{hook(TN_MEMBER_BASE_INIT, log_class, base_init),
                           hook(TN_MEMBER_CLASS_INIT, log_class, init),
                           hook(TN_MEMBER_CLASS_FINI, log_class, fini),
                           hook(TN_MEMBER_BASE_FINI, log_class, base_fini)};
    };
    add("A", hooks("+baseA", "+class", "-class", "-baseA"));
    std::vector<tn_member> child = hooks("+baseB", "+class", "-class", "-baseB");
    child.push_back(parent("A"));
    tenon::Ref<> object = add("B", child).create();
    EXPECT_EQ(take_log(), (Log{"+baseA A", "+class A", "+baseA B", "+baseB B", "+class B"}));
    runtime = {};
    EXPECT_EQ(take_log(), Log{}) << "an object counts its class";
    object.reset();
    EXPECT_EQ(take_log(), (Log{"-class B", "-baseB B", "-baseA B", "-class A", "-baseA A"}));
}

TEST_F(Classes, AFailedInitialiserUndoesTheOthersAndMayBeRetried) {
    static bool fails = true;
    fails = true;
    const tenon::Type type = add("A", {hook(TN_MEMBER_BASE_FINI, log_class, "-base"),
                                       hook(TN_MEMBER_CLASS_FINI, log_class, "-class"),
                                       code(TN_MEMBER_CLASS_INIT, [](void*, void*) {
                                           if (fails) tn_raise(tn_error_new(TN_FAILED, "not yet"));
                                       })});
    EXPECT_FAILS(TN_FAILED, "cannot build the class of A (the host): not yet", type.create());
    EXPECT_EQ(take_log(), Log{"-base A"});
    EXPECT_EQ(tn_type_peek_class(type.handle()), nullptr);
    fails = false;
    EXPECT_TRUE(type.create());
}

TEST_F(Classes, InitialisersThatNeedEachOtherAreRefusedOnAnyThread) {
    static std::atomic<int> inside = 0;
    inside = 0;
    const auto create_other = [](void*, const char* other) {
        for (++inside; inside < 2;) std::this_thread::yield();
        try {
            tenon::Runtime::current().create(other);
        } catch (const tenon::Error& error) {
            tn_raise(tn_error_retain(error.handle()));
        }
    };
    add("A", {hook(TN_MEMBER_CLASS_INIT, create_other, "B")});
    add("B", {hook(TN_MEMBER_CLASS_INIT, create_other, "A")});
    const std::jthread other([&] { EXPECT_FAILS(TN_WRONG_STATE, "cycle", runtime.create("A")); });
    EXPECT_FAILS(TN_WRONG_STATE, "cycle", runtime.create("B"));
}

TEST_F(Classes, SizesMayNotShrinkAndAlignmentIsInherited) {
    add("t.Wide", {sized(TN_MEMBER_STATE, 512, 256), sized(TN_MEMBER_CLASS, 64),
                   code(TN_MEMBER_CONSTRUCTOR, [](void* state) { std::memset(state, 1, 512); })});
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "its state has 8 bytes, and its parent's 512",
                 add("t.Small", {parent("t.Wide"), sized(TN_MEMBER_STATE, 8)}).create());
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "its class has 32 bytes, and its parent's 64",
                 add("t.Thin", {parent("t.Wide"), sized(TN_MEMBER_CLASS, 32)}).create());
    const tenon::Type heir = add("t.Heir", {parent("t.Wide"), sized(TN_MEMBER_PRIVATE, 3)});
    std::vector<tenon::Ref<>> objects(8);
    for (tenon::Ref<>& object : objects) {
        object = heir.create();
        EXPECT_EQ(reinterpret_cast<std::uintptr_t>(object.handle()->state) % 256, 0U);
        EXPECT_EQ(static_cast<const char*>(object.handle()->state)[511], 1);
    }
}

TEST_F(Classes, AFieldMustLieInsideTheState) {
    tn_member field = sized(TN_MEMBER_FIELD, 4);
    field.offset = 5;
    EXPECT_FAILS(
        TN_INVALID_ARGUMENT, "property size lies outside its state",
        add("t.A", {sized(TN_MEMBER_STATE, 8), member(TN_MEMBER_PROPERTY, "size", "i32"), field})
            .create());
}

// The plugin's c.Crate has 40 bytes. It lists `total` at 0, `last` at 8 and `calls` at 24.
TEST_F(Classes, AFieldMayNotOverlapThatOfAParentInAnotherBinary) {
    runtime.load(plugin_path("crate1"));
    const auto add_child = [&](const char* name, std::size_t size, const char* field,
                               std::size_t offset) {
        tn_member place = sized(TN_MEMBER_FIELD, 4);
        place.offset = offset;
        std::vector members{parent("c.Crate"), member(TN_MEMBER_PROPERTY, field, "i32"), place};
        if (size > 0) members.push_back(sized(TN_MEMBER_STATE, size, 8));
        members.push_back(sized(TN_MEMBER_RELOADABLE, 1));
        add(name, members).create({{"capacity", 1}});
    };
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "overlaps the field calls of c.Crate (libcrate1.so)",
                 add_child("t.Stale", 40, "own", 24));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "the field own of t.Longer",
                 add_child("t.Longer", 48, "own", 24));
    add_child("t.Current", 48, "own", 40);
    add_child("t.SameName", 48, "total", 0);
    add_child("t.NoState", 0, "sum", 0);
}

// Each field has four bytes, and the struct is aligned to eight.
TEST_F(Classes, AReloadableStructMustListEveryField) {
    int count = 0;
    const auto create = [&](std::size_t size, const std::vector<std::size_t>& offsets,
                            std::vector<tn_member> members = {}) {
        static constexpr std::array names = {"a", "b", "c"};
        members.push_back(sized(TN_MEMBER_RELOADABLE, 1));
        members.push_back(sized(TN_MEMBER_STATE, size, 8));
        for (std::size_t i = 0; i < offsets.size(); ++i) {
            members.push_back(
                member(i == 0 ? TN_MEMBER_CARRIED : TN_MEMBER_FRESH, names.at(i), "i32"));
            members.back().offset = offsets[i];
            members.back().size = 4;
        }
        add("t.Listed" + std::to_string(++count), members).create();
    };
    create(16, {0, 8, 12});
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "lose a field after the field a of its struct, at offset 4",
                 create(16, {0}));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "after the field b", create(16, {0, 4, 12}));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "a field at the start", create(8, {4}));
    create(16, {0}, {code(TN_MEMBER_SAVE, [](char*, tn_saved*) {})});
    create(24, {16}, {parent("t.Listed1")});
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "at offset 16", create(32, {24}, {parent("t.Listed1")}));
    create(24, {0, 16}, {parent("t.Listed1")});
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "would lose its private data",
                 create(8, {0}, {sized(TN_MEMBER_PRIVATE, 8, 8)}));
}

TEST_F(Classes, PrivateDataIsZeroedSeparateAndAtOneOffset) {
    static std::ptrdiff_t offset = 0;
    const auto fill_private = [](char* state) {
        note(std::string(state + offset, 24) == std::string(24, '\0') ? "zeroed" : "dirty");
        std::memset(state + offset, 'a', 24);
    };
    const tenon::Type base = add(
        "t.Base", {sized(TN_MEMBER_STATE, 8), sized(TN_MEMBER_PRIVATE, 24, 8),
                   code(TN_MEMBER_CLASS_INIT,
                        [](tn_class* klass, void*) { offset = tn_class_private_offset(klass); }),
                   code(TN_MEMBER_CONSTRUCTOR, fill_private)});
    add("t.Middle",
        {parent("t.Base"), sized(TN_MEMBER_STATE, 40),
         code(TN_MEMBER_CONSTRUCTOR, [](char* state) { std::memset(state, 'b', 40); })});
    const tenon::Type leaf =
        add("t.Leaf", {parent("t.Middle"), sized(TN_MEMBER_PRIVATE, 64, 64),
                       code(TN_MEMBER_CONSTRUCTOR, [](char* own) { std::memset(own, 'c', 64); })});
    for (const tenon::Type& type : {base, base, leaf, leaf}) {
        const tenon::Ref<> object = type.create();
        const char* const state = static_cast<const char*>(object.handle()->state);
        EXPECT_EQ(std::string(state + offset, 24), std::string(24, 'a'));
        if (type == base) continue;
        const char* const own = state + tn_class_private_offset(&class_of(object));
        EXPECT_EQ(std::string(state, 40) + std::string(own, 64),
                  std::string(40, 'b') + std::string(64, 'c'));
        EXPECT_EQ(reinterpret_cast<std::uintptr_t>(own) % 64, 0U);
    }
    EXPECT_EQ(take_log(), Log(4, "zeroed"));
}

} // namespace
} // namespace test
