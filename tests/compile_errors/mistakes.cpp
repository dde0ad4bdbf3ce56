#include <cstdio>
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

#ifdef STATIC_IN_TYPE // cannot list a static member
struct Plain {
    static int count();
};
TENON_EXPORT(TENON_TYPE(Plain, "test.Plain", count));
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

#ifdef SHARED_POINTER // smart pointer cannot cross
INTERFACE(virtual std::shared_ptr<int> run() = 0);
CALL()
#endif

#ifdef STD_FUNCTION // use tenon::Function
INTERFACE(virtual void run(std::function<void()>) = 0);
CALL({})
#endif

#ifdef MEMBER_THAT_CANNOT_CROSS // give it a TENON_STATE or a tenon::Representation
class Secret {
    int code = 0;
};
struct Message {
    std::map<int, Secret> secrets;
};
INTERFACE(virtual void run(std::vector<Message>) = 0);
CALL({})
#endif

#ifdef UNLISTED_MEMBER // is in no TENON_STATE
class Counter {
    long listed = 0;
    std::string forgotten;
    TENON_STATE(listed);
};
TENON_EXPORT(tenon::type<Counter>("test.Counter").reloadable());
#endif

#ifdef UNLISTED_MEMBER_OF_A_HUGE_CLASS // (is in no TENON_STATE|more than 256 MiB)
class Recording {
    double samples[40'000'000] = {};
    int listed = 0;
    int forgotten = 0;
    TENON_STATE(samples, listed);
};
TENON_EXPORT(tenon::type<Recording>("test.Recording").reloadable());
#endif

#ifdef MEMBER_THAT_CANNOT_BE_CARRIED // put it in TENON_KEEP.. or TENON_FRESH
struct Logger {
    std::FILE* file = nullptr;
};
TENON_EXPORT(tenon::type<Logger>("test.Logger").reloadable());
#endif

#ifdef KEPT_FUNCTION // points into the plugin's code
struct Caller {
    std::vector<std::function<void()>> callbacks;
    TENON_STATE(TENON_KEEP(callbacks));
};
TENON_EXPORT(tenon::type<Caller>("test.Caller").reloadable());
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
TENON_EXPORT(tenon::type<Base>("test.Base").on_post_init<&Base::run>());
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

#ifdef HELPER_WITH_A_STRING // use int for bool and smaller integers
int length(std::string_view);
TENON_EXPORT(tenon::helper<&length>("test.length"));
#endif

#ifdef HELPER_THAT_IS_A_METHOD // a free or static function
TENON_EXPORT(tenon::helper<&Base::run>("test.run"));
#endif

#ifdef HELPER_WITH_THIRTEEN_ARGUMENTS // 12 arguments at most
void many(int, int, int, int, int, int, int, int, int, int, int, int, int);
TENON_EXPORT(tenon::helper<&many>("test.many"));
#endif

#ifdef RESULT_WITHOUT_RETURN // must have the result void
int trap();
TENON_EXPORT(tenon::helper<&trap>("test.trap").no_return());
#endif

#define EMIT(...)   \
    int twice(int); \
    void emit(tenon::jit::Ir& ir, tenon::jit::I32 narrow, tenon::jit::I64 wide) { __VA_ARGS__; }

#ifdef WRONG_OPERAND // not of the type that the helper takes or gives
#include <tenon/jit.hpp>
EMIT(ir.call<&twice>(narrow, wide))
#endif

#ifdef WIDE_CONSTANT // not of the type that the helper takes or gives
#include <tenon/jit.hpp>
EMIT(ir.call<&twice>(narrow, 1L << 40))
#endif

#ifdef CONSTANT_AS_DESTINATION // not of the type that the helper takes or gives
#include <tenon/jit.hpp>
EMIT(ir.call(tenon::Helper<int(int)>(), 1, narrow))
#endif

#ifdef MISSING_DESTINATION // a call needs the destination
#include <tenon/jit.hpp>
EMIT(ir.call<&twice>(narrow))
#endif

tenon::Ref<> make_ref();

#ifdef BORROWED_CONSTRUCTED_FROM_TEMPORARY // would outlive this temporary Ref
tenon::Borrowed<> dangling{make_ref()};
#endif

#ifdef BORROWED_ASSIGNED_A_TEMPORARY // would outlive this temporary Ref
void assign(tenon::Borrowed<>& kept) { kept = make_ref(); }
#endif

#ifdef BORROWED_ASSIGNED_A_CAST // would outlive this temporary Ref
INTERFACE(virtual void run() = 0);
void assign(tenon::Borrowed<Api>& kept, const tenon::Ref<>& owner) { kept = owner.as<Api>(); }
#endif

#ifdef BORROWED_MEMBER_FROM_TEMPORARY // would outlive this temporary Ref
struct Keeper {
    explicit Keeper(const tenon::Runtime& runtime) : kept(runtime.queue()) {}
    tenon::Borrowed<> kept;
};
#endif

#ifdef BORROWED_EMPLACED_FROM_TEMPORARY // would outlive this temporary Ref
void append(std::vector<tenon::Borrowed<>>& all) { all.emplace_back(make_ref()); }
#endif

#ifdef BORROWED_TAKEN_FROM_A_VALUE // a view could outlive the value
auto dangling = tenon::Value(make_ref()).as<tenon::Borrowed<>>();
#endif

#ifdef SPAN_OF_STRUCTS // only a std::span of numbers
struct Spot {
    int x;
};
INTERFACE(virtual void run(std::span<const Spot> spots) = 0);
#endif

#ifdef DESTRUCTOR_BESIDE_A_STRING // has a destructor
struct Peer {
    ~Peer();
    std::string name;
    int descriptor;
};
INTERFACE(virtual void run(const Peer& peer) = 0);
#endif

#ifdef COMPARATOR_WITH_DATA // comparator or hash holds data
#include <set>
INTERFACE(virtual void run(const std::set<int, bool (*)(int, int)>& ranks) = 0);
#endif

#ifdef BOXED_BEFORE_ITS_DEFINITION // after the type's definition
struct Mesh;
TENON_BOXED(Mesh, "Mesh");
#endif

#ifdef STATIC_IN_A_STATE // list it in a TENON_STATIC
struct Counted {
    static inline int total = 0;
    TENON_STATE(total);
};
TENON_EXPORT(tenon::type<Counted>("Counted").reloadable());
#endif
