#include "package/contract/counter.hpp"
#include "support/files.hpp"
#include "support/support.hpp"

namespace test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::FieldsAre;

tenon::Manifest manifest_of(const char* name) { return tenon::Manifest(plugin_path(name)); }

TEST(Manifest, IsReadWithoutRunningAnything) {
    EXPECT_EQ(manifest_of("throwing_initialiser").name(), "throwing_initialiser");
    const tenon::Manifest middle = manifest_of("middle");
    EXPECT_EQ(middle.version(), "1");
    EXPECT_THAT(middle.records(), Contains(FieldsAre("NEEDS", "base", ">=1.2 <2")));
    EXPECT_THAT(manifest_of("tally1").records(), Contains(FieldsAre("METHOD", "add", "i64(i64)")));
    EXPECT_FAILS(TN_NO_MANIFEST, "not a Tenon plugin", manifest_of("not_a_plugin"));
    EXPECT_FAILS(TN_NOT_FOUND, "cannot read", manifest_of("nowhere"));
}

TEST(Manifest, ComparisonNamesEveryChangeAndItsEffect) {
    std::vector<std::string> lines;
    for (const tenon::Change& each :
         manifest_of("evolving2").changes_from(manifest_of("evolving1")))
        lines.push_back(std::string(1, " ?!"[each.effect]) + each.type + ": " + each.text);
    EXPECT_THAT(
        lines,
        ElementsAre(
            " : it now needs base >=2", " Base: signal rung is new",
            "!Changed: link l changes from ref to weak ref",
            "!Changed: method f of Face/1 changes from void(i32) to void(i64)",
            "!Changed: signal s is gone", " Changed: property a is converted: from i32 to f32",
            testing::StartsWith("!Changed: stored property Changed.b is read-only in the new code"),
            "?Gone: the type is gone, and its objects stay on the old code",
            "?Hoisted: it is not reloadable, so its objects stay on the old code",
            "!Lone: it is now a singleton",
            "!Lone: it has a save hook, and the new code has no restore hook",
            " Migrated: property old is gone; a restore hook must take it", " New: the type is new",
            "!Reparented: its ancestors change from tenon.Object to New, tenon.Object"));
}

TEST(Manifest, ComparisonAgreesWithARealReload) {
    for (const char* next :
         {"tally2", "reordered", "extra_method", "missing_method", "retyped_method", "next_number",
          "dropped_property", "retyped_property", "namesake"}) {
        const tenon::Runtime runtime;
        const tenon::Plugin plugin = runtime.load(plugin_path("tally1"));
        const auto counter = runtime.create<demo::Counter>("demo.Tally");
        const bool reloads = tn_plugin_reload(plugin.handle(), plugin_path(next).c_str(), 0,
                                              nullptr, nullptr) == TN_OK;
        EXPECT_EQ(manifest_of(next).can_replace(manifest_of("tally1")), reloads) << next;
    }
}

} // namespace
} // namespace test
