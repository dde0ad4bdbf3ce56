#include <algorithm>
#include <set>
#include <unordered_set>

#include "plugins/zoo.hpp"
#include "support/property.hpp"
#include "support/types.hpp"

namespace test {
namespace {

struct Casts : WithRuntime {
    struct Parrot : Speaker {
        std::string speak() const override { return "hello"; }
        int legs() const override { return 2; }
    };

    tenon::Type bird = add("t.Bird");
    tenon::Type fish = add("t.Fish");
    tenon::Ref<> parrot =
        runtime.add_type(tenon::type<Parrot>("t.Parrot").extends("t.Bird").implements<Speaker>())
            .create();
};

TEST_F(Casts, GiveTheObjectOrNull) {
    EXPECT_EQ(parrot.try_as(bird), parrot);
    EXPECT_EQ(parrot.try_as(parrot.type()), parrot);
    EXPECT_EQ(parrot.try_as("t.Bird"), parrot);
    EXPECT_EQ(parrot.try_as<Speaker>().try_as(bird)->legs(), 2);
    EXPECT_FALSE(parrot.try_as(fish));
    EXPECT_FALSE(parrot.try_as("t.Unheard"));
    EXPECT_FALSE(parrot.try_as(tenon::Type()));
    EXPECT_FALSE(bird.create().try_as<Speaker>());
    EXPECT_FALSE(bird.create().try_as(parrot.type()));
    EXPECT_FALSE(tenon::Ref<>().try_as(bird) || tenon::Ref<>().try_as("t.Bird") ||
                 tenon::Ref<>().try_as<Speaker>());

    const tn_class* const klass = tn_object_class(parrot.handle());
    EXPECT_EQ(tn_class_cast(klass, "t.Bird"), klass);
    EXPECT_EQ(tn_class_cast(klass, "t.Parrot"), klass);
    EXPECT_EQ(tn_class_cast(klass, "t.Fish"), nullptr);
    EXPECT_EQ(tn_class_cast(klass, "t.Unheard"), nullptr);
    EXPECT_EQ(tn_class_cast(nullptr, "t.Bird"), nullptr);
}

TEST_F(Casts, HandlesAreKeysByIdentity) {
    const std::vector<tenon::Ref<>> handles = {parrot, parrot.as<Speaker>(), fish.create()};
    EXPECT_EQ(std::set(handles.begin(), handles.end()).size(), 2U);
    EXPECT_EQ(std::unordered_set(handles.begin(), handles.end()).size(), 2U);
    EXPECT_TRUE(parrot.type().is(bird) && !parrot.type().is(fish));
}

TEST_F(Casts, OwningOnesCountAndBorrowedOnesDoNot) {
    const tenon::Weak weak = parrot;
    tenon::Ref<Speaker> owner = parrot.as<Speaker>().as(bird);
    const tenon::Borrowed<Speaker> borrowed = parrot.borrow().as<Speaker>().as("t.Bird");
    parrot.reset();
    EXPECT_EQ(borrowed->speak(), "hello");
    tenon::Ref<Speaker> second = borrowed;
    owner.reset();
    EXPECT_TRUE(weak.lock());
    second.reset();
    EXPECT_FALSE(weak.lock());
}

TEST_F(Casts, CheckedOnesNameTheTypeTheTargetAndTheLine) {
    const auto at = [](int line) {
        return std::string(" (at " __FILE__ ":") + std::to_string(line) + ")";
    };
    EXPECT_FAILS(TN_WRONG_TYPE, "t.Parrot is not a t.Fish" + at(__LINE__), parrot.as(fish));
    EXPECT_FAILS(TN_WRONG_TYPE, "t.Parrot is not a t.Fis" + at(__LINE__), parrot.as("t.Fis"));
    const tenon::Ref<> cod = fish.create();
    EXPECT_FAILS(TN_WRONG_TYPE, "t.Fish (the host) as zoo.Speaker/1", cod.as<Speaker>());
    EXPECT_FAILS(TN_WRONG_TYPE, at(__LINE__), cod.as<Speaker>());
    EXPECT_FALSE(tenon::Ref<>().as(fish) || tenon::Ref<>().as("t.Fish") ||
                 tenon::Ref<>().as<Speaker>());
}

using CastsDeathTest = Casts;

TEST_F(CastsDeathTest, CheckedOnesAreFatalInC) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const tn_class* const klass = tn_object_class(parrot.handle());
    EXPECT_EQ(TN_OBJECT_CHECK(parrot.handle(), "t.Bird"), parrot.handle());
    EXPECT_EQ(TN_OBJECT_CHECK(nullptr, "t.Fish"), nullptr);
    EXPECT_EQ(TN_CLASS_CHECK(klass, "t.Bird"), klass);
    EXPECT_EQ(TN_CLASS_CHECK(nullptr, "t.Fish"), nullptr);
    EXPECT_DEATH(TN_OBJECT_CHECK(parrot.handle(), "t.Fish"),
                 "cast_test.cpp:[0-9]+: an object of t.Parrot is not a t.Fish");
    EXPECT_DEATH(TN_CLASS_CHECK(klass, "t.Fish"),
                 "cast_test.cpp:[0-9]+: the class of t.Parrot is not a t.Fish");
}

// A hierarchy as plainly as it can be held. Type 0 is the root, and a parent has a lower number.
struct Model {
    static constexpr std::size_t interface_count = 20; // More than a cache holds.

    static std::string type_name(std::size_t type) { return "m.T" + std::to_string(100 + type); }
    static std::string face_name(std::size_t face) { return "m.I" + std::to_string(100 + face); }

    std::vector<std::size_t> ancestors(std::size_t type) const {
        std::vector<std::size_t> all = {type};
        while (all.back() != 0) all.push_back(parents[all.back()]);
        return all;
    }
    bool descends(std::size_t heir, std::size_t from) const {
        return std::ranges::count(ancestors(heir), from) > 0;
    }

    // The nearest ancestor that lists the interface, or -1.
    int implementer(std::size_t type, std::size_t face) const {
        for (const std::size_t each : ancestors(type))
            if (faces[each].contains(face)) return static_cast<int>(each);
        return -1;
    }

    template <class Keep> Log types_where(Keep keep) const {
        Log names;
        for (std::size_t type = 0; type < parents.size(); ++type)
            if (keep(type)) names.push_back(type_name(type));
        return names;
    }

    std::vector<std::size_t> parents;
    std::vector<std::set<std::size_t>> faces;
    std::vector<bool> abstract;
};

std::size_t below(std::size_t limit) {
    return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, limit));
}

std::vector<std::size_t> shuffled(std::size_t count) {
    std::vector<std::size_t> order(count);
    for (std::size_t i = 0; i < count; ++i) std::swap(order[i] = i, order[below(i + 1)]);
    return order;
}

// Each level's private data holds its number, and its method returns that.
class Hierarchy {
public:
    Hierarchy() {
        const std::size_t count = 1 + below(45);
        const bool is_deep = below(2) == 0;
        for (std::size_t type = 0; type < count; ++type) {
            model_.parents.push_back(type == 0                 ? 0
                                     : is_deep && below(8) > 0 ? type - 1
                                                               : below(type));
            model_.abstract.push_back(below(5) == 0);
            std::set<std::size_t>& faces = model_.faces.emplace_back();
            for (std::size_t left = below(3); left > 0; --left)
                faces.insert(below(Model::interface_count));
        }
        types_.resize(count);
        objects_.resize(count);
        for (const std::size_t type : shuffled(count)) add(type);
    }

    void create_some() {
        for (const std::size_t type : shuffled(types_.size()))
            if (!model_.abstract[type] && below(2) == 0) objects_[type] = types_[type].create();
    }

    void add_an_interface() {
        const std::size_t type = below(types_.size());
        const std::size_t face = below(Model::interface_count);
        const std::string name = Model::face_name(face);
        const std::vector<tn_member> members = {interface(name.c_str()), number_method};
        const tn_type_desc desc = describe("", members);
        const bool is_new = model_.implementer(type, face) < 0;
        RC_ASSERT(tn_type_add_interface(types_[type].handle(), nullptr, &desc, nullptr) ==
                  (is_new ? TN_OK : TN_ALREADY_EXISTS));
        if (is_new) model_.faces[type].insert(face);
    }

    void compare() const {
        for (std::size_t type = 0; type < types_.size(); ++type) {
            compare_queries(type);
            if (objects_[type]) compare_casts(type);
        }
        for (std::size_t face = 0; face < Model::interface_count; ++face)
            RC_ASSERT(names_of(runtime_.types(Model::face_name(face))) ==
                      model_.types_where(
                          [&](std::size_t each) { return model_.implementer(each, face) >= 0; }));
    }

private:
    void add(std::size_t type) {
        const std::string name = Model::type_name(type);
        const std::string parent_name =
            type == 0 ? TN_TYPE_OBJECT : Model::type_name(model_.parents[type]);
        const std::string number = std::to_string(type);
        const std::size_t alignment = std::size_t{4} << below(4);
        std::vector<tn_member> members = {
            parent(parent_name.c_str()), sized(TN_MEMBER_PRIVATE, 4 + below(20), alignment),
            member(TN_MEMBER_PROPERTY, name.c_str(), "i32"), sized(TN_MEMBER_FIELD, 4),
            member(TN_MEMBER_DEFAULT, "", number.c_str())};
        if (model_.abstract[type]) members.push_back(member(TN_MEMBER_ABSTRACT));
        for (const std::size_t face : model_.faces[type])
            members.insert(members.end(),
                           {interface(tenon::Quark(Model::face_name(face)).text()), number_method});
        const tn_type_desc desc = describe(name.c_str(), members);
        ok(tn_runtime_add_type, runtime_.handle(), nullptr, &desc, nullptr);
        types_[type] = runtime_.type(name);
    }

    void compare_queries(std::size_t type) const {
        Log ancestors;
        for (const std::size_t each : model_.ancestors(type))
            ancestors.push_back(Model::type_name(each));
        ancestors.emplace_back(TN_TYPE_OBJECT);
        RC_ASSERT(names_of(types_[type].ancestors()) == ancestors);
        RC_ASSERT(names_of(types_[type].children()) == model_.types_where([&](std::size_t each) {
            return each != 0 && model_.parents[each] == type;
        }));
        RC_ASSERT(names_of(runtime_.types(Model::type_name(type), tenon::Abstract::Exclude)) ==
                  model_.types_where([&](std::size_t each) {
                      return model_.descends(each, type) && !model_.abstract[each];
                  }));
        for (std::size_t base = 0; base < types_.size(); ++base)
            RC_ASSERT(types_[type].is(Model::type_name(base)) == model_.descends(type, base));
        Log faces;
        for (std::size_t face = 0; face < Model::interface_count; ++face)
            if (model_.implementer(type, face) >= 0) faces.push_back(Model::face_name(face));
        RC_ASSERT(types_[type].interfaces() == faces);
    }

    void compare_casts(std::size_t type) const {
        const tenon::Ref<>& object = objects_[type];
        for (std::size_t base = 0; base < types_.size(); ++base) {
            const std::string name = Model::type_name(base);
            const bool expected = model_.descends(type, base);
            RC_ASSERT(object.is(types_[base]) == expected);
            RC_ASSERT(object.is(name) == expected);
            RC_ASSERT((tn_class_cast(tn_object_class(object.handle()), name.c_str()) != nullptr) ==
                      expected);
            if (expected) RC_ASSERT(object.get<std::size_t>(name) == base);
        }
        const std::vector<std::size_t> ancestors = model_.ancestors(type);
        for (std::size_t face = 0; face < Model::interface_count; ++face) {
            RC_ASSERT(object.is(Model::face_name(face)) == (model_.implementer(type, face) >= 0));
            RC_ASSERT(call_through(object, face, nullptr) == model_.implementer(type, face));
            const std::size_t base = ancestors[face % ancestors.size()];
            RC_ASSERT(call_through(object, face, Model::type_name(base).c_str()) ==
                      model_.implementer(base, face));
        }
    }

    static int call_through(const tenon::Object& object, std::size_t face, const char* ancestor) {
        const std::string name = Model::face_name(face);
        const tn_view_method method = {"number", "i32()", 0};
        const tn_view_desc desc = {sizeof desc, name.c_str(), &method, 1, sizeof method};
        const tn_view* view = nullptr;
        ok(tn_view_intern, &desc, &view);
        const tn_slot* slots = ancestor ? nullptr : tn_object_bound(object.handle(), view);
        if (!slots && tn_object_bind(object.handle(), view, ancestor, &slots, nullptr) != TN_OK)
            return -1;
        return reinterpret_cast<int (*)(void*)>(slots->call)(
            static_cast<char*>(object.handle()->state) + slots->offset);
    }

    const tn_member number_method = code(
        TN_MEMBER_METHOD, [](void* own) { return *static_cast<int*>(own); }, "number", "i32()");
    Model model_;
    tenon::Runtime runtime_;
    std::vector<tenon::Type> types_;
    std::vector<tenon::Ref<>> objects_;
};

TEST(RandomHierarchies, AgreeWithANaiveModel) {
    EXPECT_TRUE(check_property(25, [] {
        Hierarchy hierarchy;
        hierarchy.compare();
        hierarchy.create_some();
        hierarchy.compare();
        for (int i = 0; i < 4; ++i) hierarchy.add_an_interface();
        hierarchy.create_some();
        hierarchy.compare();
    }));
}

} // namespace
} // namespace test
