// Counts in a Lua state that outlasts reloads, through a function that also raises Lua errors.
#include <lua.hpp>

#include <tenon/tenon.hpp>

namespace {

int successor(lua_State* state) {
    lua_pushinteger(state, luaL_checkinteger(state, 1) + 1); // This leaves by longjmp if it fails.
    return 1;
}

class User {
public:
    User() {
        luaL_openlibs(state_);
        lua_register(state_, "successor", tenon::callback<&successor>());
    }
    User(const User&) = delete;
    User& operator=(const User&) = delete;
    ~User() { lua_close(state_); }

    int use() {
        if (luaL_dostring(
                state_,
                "assert(not pcall(successor, {})); uses = successor(uses or 0); return uses"))
            throw std::runtime_error(lua_tostring(state_, -1));
        return static_cast<int>(lua_tointeger(state_, -1));
    }

private:
    lua_State* state_ = luaL_newstate();
    TENON_STATE(TENON_KEEP(state_));
};

} // namespace

TENON_PLUGIN("lua", "1");
TENON_CLEANS_UP();
TENON_EXPORT(tenon::helper<&successor>("successor"));
TENON_EXPORT(tenon::type<User>("User").method<&User::use>("use").reloadable());
