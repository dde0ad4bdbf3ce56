#include <functional>
#include <map>
#include <memory>

#include <tenon/tenon.hpp>

#define INTERFACE(...) \
    struct Api {       \
        __VA_ARGS__;   \
    };                 \
    TENON_INTERFACE(Api, "test.Api/1", run)
#define CALL(...) \
    void call(const tenon::Ref<Api>& api) { api->run(__VA_ARGS__); }

#ifdef DATA_MEMBER // no data members
INTERFACE(virtual void run() = 0; int state);
#endif

#ifdef OVERLOAD // run must be one public method
INTERFACE(virtual void run() = 0; virtual void run(int) = 0);
#endif

#ifdef NOEXCEPT_METHOD // run may not be noexcept
INTERFACE(virtual void run() noexcept = 0);
#endif

#ifdef UNLISTED_METHOD // every pure virtual method
INTERFACE(virtual void run() = 0; virtual void stop() = 0);
#endif

#ifdef RAW_POINTER // use std::string_view, std::span
INTERFACE(virtual void run(const char*) = 0);
CALL("")
#endif

#ifdef SHARED_POINTER // use tenon::Ref or tenon::Boxed
INTERFACE(virtual std::shared_ptr<int> run() = 0);
CALL()
#endif

#ifdef STD_FUNCTION // use tenon::Function
INTERFACE(virtual void run(std::function<void()>) = 0);
CALL({})
#endif

#ifdef UNDESCRIBED_TYPE // describe it with TENON_STRUCT
INTERFACE(virtual void run(std::vector<std::map<int, int>>) = 0);
CALL({})
#endif

#ifdef RETURNED_VIEW // would outlive the call
INTERFACE(virtual std::string_view run() = 0);
CALL()
#endif

#ifdef OUT_PARAMETER // a mutable reference
INTERFACE(virtual void run(int&) = 0);
auto bind(const tenon::Ref<>& object) { return object.as<Api>(); }
#endif

#ifdef MISSING_OVERRIDE // override every pure virtual method
INTERFACE(virtual void run() = 0);
struct Lazy : Api {};
TENON_EXPORT(tenon::type<Lazy>("test.Lazy").implements<Api>());
#endif

#ifdef NOT_AN_INTERFACE // list it with TENON_INTERFACE
struct Api {};
auto bind(const tenon::Ref<>& object) { return object.as<Api>(); }
#endif

#ifdef FIELD_HIDDEN_IN_PADDING // every field, in order
struct Padded {
    long listed;
    int also_listed;
    int forgotten;
};
TENON_STRUCT(Padded, "test.Padded", listed, also_listed);
#endif

#ifdef FIELDS_OUT_OF_ORDER // every field, in order
struct Point {
    int x, y;
};
TENON_STRUCT(Point, "test.Point", y, x);
#endif

struct Base {
    void run(int) {}
    int size = 0;
};

#ifdef UNRELATED_PARENT // must be a public base class
struct Stranger {};
TENON_EXPORT(tenon::type<Stranger>("test.Stranger").extends(tenon::type<Base>("test.Base")));
#endif

#ifdef VIRTUAL_BASE // not a virtual one
struct Heir : virtual Base {};
TENON_EXPORT(tenon::type<Heir>("test.Heir").extends(tenon::type<Base>("test.Base")));
#endif

#ifdef WRONG_CLASS_HANDLER // its signal's signature
using Rang = tenon::Signal<"rang", void(double)>;
TENON_EXPORT(tenon::type<Base>("test.Base").signal<Rang>().last_handler<Rang, &Base::run>());
#endif

#ifdef HOOK_WITH_ARGUMENTS // a method without arguments
TENON_EXPORT(tenon::type<Base>("test.Base").post_init<&Base::run>());
#endif

#ifdef SIGNAL_THAT_CANNOT_CROSS // use std::string_view, std::span
TENON_EXPORT(tenon::type<Base>("test.Base").signal<tenon::Signal<"rang", void(Base*)>>());
#endif

#ifdef BORROWED_PROPERTY // a view would outlive
struct Keeper {
    tenon::Borrowed<> kept;
};
TENON_EXPORT(tenon::type<Keeper>("test.Keeper").property<&Keeper::kept>("kept"));
#endif
