#include "remote/socket_stream.hpp"

#include <array>
#include <cstring>
#include <optional>

#include <kj/debug.h>
#include <sys/socket.h>

namespace tenon::remote {
namespace {

constexpr std::size_t buffer_bytes = 16384;

using Bytes = kj::ArrayPtr<const kj::byte>;

kj::Exception lost(int number) {
    return {kj::Exception::Type::DISCONNECTED, "", 0, kj::str(strerrordesc_np(number))};
}

// NOLINTNEXTLINE(*-virtual-class-destructor): kj::Own destroys it as what it is.
class SocketStream final : public kj::AsyncIoStream, kj::TaskSet::ErrorHandler {
public:
    SocketStream(Loop& loop, Descriptor socket)
        : socket_(kj::mv(socket)),
          observer_(loop.port(), socket_, kj::UnixEventPort::FdObserver::OBSERVE_READ_WRITE) {}

    // A forked process may have a copy of the descriptor, so closing it would not be enough.
    ~SocketStream() {
        flush();
        shutdown(socket_, SHUT_RDWR);
    }

    kj::Promise<std::size_t> tryRead(void* buffer, std::size_t least, std::size_t most) override {
        return read_on(static_cast<kj::byte*>(buffer), least, most, 0);
    }

    kj::Promise<void> write(const void* buffer, std::size_t size) override {
        const Bytes piece(static_cast<const kj::byte*>(buffer), size);
        return write(kj::arrayPtr(&piece, 1));
    }

    kj::Promise<void> write(kj::ArrayPtr<const Bytes> pieces) override {
        if (write_error_ != 0) return lost(write_error_);
        std::size_t size = output_.size();
        for (const Bytes each : pieces) size += each.size();
        if (!std::exchange(will_flush_, true))
            tasks_.add(kj::evalLast([this] { flush_and_go_on(); }));
        if (size <= buffer_bytes) {
            for (const Bytes each : pieces) output_.insert(output_.end(), each.begin(), each.end());
            return kj::READY_NOW;
        }
        auto pair = kj::newPromiseAndFulfiller<void>();
        large_.assign(pieces.begin(), pieces.end());
        large_written_ = kj::mv(pair.fulfiller);
        return kj::mv(pair.promise);
    }

    kj::Promise<void> whenWriteDisconnected() override { return observer_.whenWriteDisconnected(); }

    void shutdownWrite() override {
        flush();
        shutdown(socket_, SHUT_WR);
    }

private:
    void taskFailed(kj::Exception&& /*exception*/) override { shutdown(socket_, SHUT_RDWR); }

    kj::Promise<std::size_t> read_on(kj::byte* into, std::size_t least, std::size_t most,
                                     std::size_t done) {
        for (;;) {
            const std::size_t taken = std::min(unread_.size(), most - done);
            std::copy_n(unread_.begin(), taken, into + done);
            unread_ = unread_.slice(taken, unread_.size());
            done += taken;
            if (done >= least) return done;
            if (readable_) {
                kj::Promise<void> readable = kj::mv(*readable_);
                readable_.reset();
                return readable.then([=, this] { return read_on(into, least, most, done); });
            }
            const bool is_direct = most - done >= input_.size();
            const std::size_t room = is_direct ? most - done : input_.size();
            const ssize_t count = recv(socket_, is_direct ? into + done : input_.data(), room, 0);
            if (count == 0) return done;
            if (count < 0 && errno != EAGAIN) return lost(errno);
            const auto size = static_cast<std::size_t>(std::max<ssize_t>(count, 0));
            // A short read has emptied the socket, unless the end of the stream is still to be
            // read.
            if (count < 0 || (size < room && !observer_.atEndHint().orDefault(false)))
                readable_ = observer_.whenBecomesReadable();
            if (is_direct)
                done += size;
            else
                unread_ = Bytes(input_.data(), size);
        }
    }

    void flush_and_go_on() {
        will_flush_ = !flush();
        if (will_flush_)
            tasks_.add(observer_.whenBecomesWritable().then([this] { flush_and_go_on(); }));
    }

    // Returns false if the socket is full.
    bool flush() noexcept {
        // The pieces of a write that has been cancelled are gone.
        if (large_written_.get() && !large_written_->isWaiting()) large_.clear();
        while (write_error_ == 0 && (!output_.empty() || !large_.empty())) {
            std::array<iovec, 16> parts{{{output_.data(), output_.size()}}};
            msghdr message{};
            message.msg_iov = parts.data();
            message.msg_iovlen = std::min(large_.size() + 1, parts.size());
            for (std::size_t i = 1; i < message.msg_iovlen; ++i)
                parts[i] = {const_cast<kj::byte*>(large_[i - 1].begin()), large_[i - 1].size()};
            const ssize_t count = sendmsg(socket_, &message, MSG_NOSIGNAL);
            if (count < 0 && errno == EAGAIN) return false;
            count < 0 ? void(write_error_ = errno)
                      : forget_written(static_cast<std::size_t>(count));
        }
        // The reader learns of a failed write, since that also ends the input.
        if (large_written_.get()) std::exchange(large_written_, nullptr)->fulfill();
        large_.clear();
        return true;
    }

    void forget_written(std::size_t count) noexcept {
        const std::size_t small = std::min(count, output_.size());
        output_.erase(output_.begin(), output_.begin() + static_cast<std::ptrdiff_t>(small));
        count -= small;
        auto piece = large_.begin();
        for (; piece != large_.end() && piece->size() <= count; ++piece) count -= piece->size();
        if (piece != large_.end()) *piece = piece->slice(count, piece->size());
        large_.erase(large_.begin(), piece);
    }

    const Descriptor socket_;
    kj::UnixEventPort::FdObserver observer_;

    std::array<kj::byte, buffer_bytes> input_{};
    Bytes unread_;
    std::optional<kj::Promise<void>> readable_; // It is set while the socket is known to be empty.

    // Small writes are copied to `output_`. One large write may follow them, which is not copied.
    std::vector<kj::byte> output_;
    std::vector<Bytes> large_;
    kj::Own<kj::PromiseFulfiller<void>> large_written_;
    bool will_flush_ = false;
    int write_error_ = 0;
    kj::TaskSet tasks_{*this};
};

} // namespace

kj::Own<kj::AsyncIoStream> make_socket_stream(Loop& loop, Descriptor socket) {
    return kj::heap<SocketStream>(loop, kj::mv(socket));
}

} // namespace tenon::remote
