// Keeps scores in an SQLite database that lies in memory, and ranks them with an SQL function of
// its own. A reload keeps the rows, and the database then calls the function's new code.
#include <memory>
#include <stdexcept>

#include <sqlite3.h>

#include <tenon/tenon.hpp>

namespace {

// Edit this, rebuild, and reload.
void points(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
    const int wins = sqlite3_value_int(arguments[0]);
    sqlite3_result_int(context, wins * POINTS_FOR_A_WIN);
}

class Scores {
public:
    // This runs once for each object, whereas the constructor runs again in every reload.
    void open() {
        sqlite3* opened = nullptr;
        const int status = sqlite3_open(":memory:", &opened);
        database_.reset(opened);
        check(status);
        check(sqlite3_create_function(opened, "points", 1, SQLITE_UTF8, nullptr,
                                      tenon::callback<&points>(), nullptr, nullptr));
        query("create table teams (name text, wins integer)");
    }

    // Runs the SQL, and returns its rows, one to a line.
    std::string query(const std::string& sql) {
        std::string rows;
        const auto add_row = [](void* text, int count, char** values, char** /*names*/) {
            std::string& all = *static_cast<std::string*>(text);
            for (int i = 0; i < count; ++i)
                all += std::string(i > 0         ? " "
                                   : all.empty() ? ""
                                                 : "\n") +
                       (values[i] ? values[i] : "null");
            return 0;
        };
        // SQLite forgets this pointer before it returns, so it need not be a tenon::callback.
        check(sqlite3_exec(database_.get(), sql.c_str(), add_row, &rows, nullptr));
        return rows;
    }

private:
    struct Close {
        void operator()(sqlite3* database) const { sqlite3_close(database); }
    };

    void check(int status) const {
        if (status != SQLITE_OK) throw std::runtime_error(sqlite3_errmsg(database_.get()));
    }

    std::unique_ptr<sqlite3, Close> database_;
    TENON_STATE(TENON_KEEP(database_));
};

} // namespace

TENON_PLUGIN("scores", "1.0");
TENON_CLEANS_UP(); // SQLite's only lasting pointer is the callback, which does not point into the
                   // plugin.
TENON_EXPORT(tenon::helper<&points>("scores.points"));
TENON_EXPORT(tenon::type<Scores>("scores.Scores")
                 .method<&Scores::query>("query")
                 .on_post_init<&Scores::open>()
                 .reloadable());
