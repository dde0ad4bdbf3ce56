// Declaring signals, and managing connections to them. To emit or connect, see Object.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include <tenon/function.hpp>
#include <tenon/quark.hpp>
#include <tenon/signals.h>

namespace tenon {

class Queue;

template <class S, class... A> TN_INLINE typename S::Result emit_signal(const A&... arguments);

namespace detail {

// Holds a reference to a Queue, for use where the class Queue is still incomplete.
struct AnyQueue : Handle {
    AnyQueue() = default;
    AnyQueue(const Queue& queue) noexcept;
};

// The type to which an argument of type Given is converted for a parameter of type Declared. This
// is normally Declared. If both are numbers it is Given, so that the runtime can reject a value
// that does not fit.
template <class Declared, class Given>
using PassedAs = std::conditional_t<Number<std::remove_cvref_t<Declared>> && Number<Given>, Given,
                                    std::remove_cvref_t<Declared>>;

} // namespace detail

// Declares a signal's name and signature. Put it in a header that emitters and listeners share:
//
//     using Changed = tenon::Signal<"changed", void(int)>;
template <detail::Literal Name, class Call> struct Signal;

template <detail::Literal Name, class R, class... A> struct Signal<Name, R(A...)> {
    using Signature = R(A...);
    using Result = R;

    static constexpr const char* name() noexcept { return detail::text_of_literal<Name>.chars; }

private:
    friend class Object;
    template <class S, class... Given> friend typename S::Result emit_signal(const Given&...);

    TN_HIDDEN TN_INLINE static Quark quark() {
        static const Quark interned(name());
        return interned;
    }

    template <class... Given>
    TN_INLINE static R emit_on(tn_object* object, Quark detail, const Given&... arguments) {
        static_assert(sizeof...(Given) == sizeof...(A),
                      "tenon: the signal takes another number of arguments");
        return emit_as<detail::PassedAs<A, Given>...>(object, detail, arguments...);
    }

    template <class... P>
    TN_INLINE static R emit_as(tn_object* object, Quark detail,
                               const std::type_identity_t<P>&... arguments) {
        [[maybe_unused]] detail::Scratch scratch;
        const tn_value lent[] = {detail::CodecOf<P>::lend(arguments, scratch)..., {}};
        tn_value result; // NOLINT(*-member-init): set on success.
        checked(tn_object_emit_quark, object, quark().handle(), detail.handle(), lent, sizeof...(A),
                std::is_void_v<R> ? nullptr : &result);
        if constexpr (!std::is_void_v<R>) return detail::value_or_default<R>(Value::adopt(result));
    }
};

// Every object has the signals Notify and Destroyed, which only the runtime emits. Notify reports a
// changed property, and has the property's name as its detail, so ConnectOptions::detail can select
// one property. During Destroyed, weak references are already null but the object's state is still
// intact.
using Notify = Signal<TN_SIGNAL_NOTIFY, void(std::string_view property)>;
using Destroyed = Signal<TN_SIGNAL_DESTROYED, void()>;

struct ConnectOptions {
    std::string detail{}; // Unless empty, only emissions with this detail call the handler.
    bool after = false;   // If true, the handler runs after the type's last_handler().

    // If true, the handler runs later, with a copy of the arguments: on `queue`, or else on the
    // target object's queue. The signal must have no result and take no buffer. An exception from
    // the handler goes to the runtime's error handler.
    bool queued = false;
    detail::AnyQueue queue{}; // The Queue for the handler. Setting it implies `queued`.
};

// A handler's connection to a signal, which ends when the Connection is destroyed. It keeps neither
// the emitter nor the target object alive, and may outlive both. If another thread is running the
// handler, the destructor waits for that call, for five seconds at most.
class [[nodiscard(
    "the handler is disconnected at once; keep the Connection, or detach() it")]] Connection {
    using Handle = detail::Counted<tn_connection, tn_connection_retain, tn_connection_release>;

public:
    // A guard that makes emissions skip the handler. Blocks nest.
    class [[nodiscard]] Block {
    public:
        Block(Block&&) noexcept = default;
        ~Block() {
            if (connection_.get()) tn_connection_unblock(connection_.get(), nullptr);
        }

    private:
        friend class Connection;

        explicit Block(Handle connection) noexcept : connection_(std::move(connection)) {
            tn_connection_block(connection_.get());
        }

        Handle connection_;
    };

    Connection() = default;
    Connection(Connection&&) noexcept = default;
    Connection& operator=(Connection other) noexcept {
        std::swap(connection_, other.connection_);
        return *this;
    }
    ~Connection() { tn_connection_let_go(handle()); }

    // Disconnects the handler, without waiting for calls that other threads have already begun. The
    // destructor still waits for those, unless you then call detach().
    void disconnect() const noexcept { tn_connection_disconnect(handle()); }

    // Empties this handle, and leaves the handler connected as long as the emitter and any target
    // object live.
    void detach() noexcept { connection_ = {}; }

    Block block() const noexcept { return Block(connection_); }
    bool is_connected() const noexcept { return tn_connection_is_connected(handle()); }

    // adopt() takes ownership of a connection from the C API. handle() returns the pointer for the
    // C API, without passing on ownership.
    static Connection adopt(tn_connection* connection) noexcept {
        Connection made;
        made.connection_ = Handle(connection);
        return made;
    }
    tn_connection* handle() const noexcept { return connection_.get(); }

private:
    Handle connection_;
};

template <> struct detail::HandleTraits<Connection> {
    static constexpr const char* name = "tenon.Connection";

    static void copy(Connection& to, const Connection& from) noexcept {
        tn_connection_share(from.handle());
        to = Connection::adopt(tn_connection_retain(from.handle()));
    }
};

// Call this from a handler to skip the rest of the emission. Throws outside an emission, and in an
// emission of Destroyed.
inline void stop_emission() { checked(tn_emission_stop); }

// Call this from a type's first_handler() or last_handler() to run the inherited handler that it
// replaces, with the same arguments. Returns R() if there is no inherited handler. Throws when
// called from anywhere else.
template <class R = void> R chain_up() {
    tn_value result{};
    checked(tn_emission_chain_up, &result);
    return detail::value_or_default<R>(Value::adopt(result));
}

} // namespace tenon
