// A sender and a receiver, in two plugins. In version 2 their message has gained a plain field,
// and the receiver's method has been renamed.
#include <cstdlib>

#include <tenon/tenon.hpp>

namespace {

struct Letter {
    std::string text;
#if VERSION == 2
    int stamps = 0;
#endif
};

struct Sender {
    using Posted = tenon::Signal<"posted", void(const Letter&)>;

    void post(const std::string& text) {
        Letter letter;
        letter.text = text;
#if VERSION == 2
        letter.stamps = 3;
#endif
        tenon::emit<Posted>(letter);
        ++sent;
    }

    int sent = 0;
};

struct Receiver {
    void take(const Letter& letter) {
        if (letter.text == "bomb") std::abort();
        heard += letter.text;
#if VERSION == 2
        heard += std::to_string(letter.stamps);
#endif
    }

    std::string heard;
};

} // namespace

#if IS_SENDER
TENON_PLUGIN("sender", VERSION == 1 ? "1" : "2");
TENON_EXPORT(TENON_TYPE(Sender, "post.Sender", post, sent, Posted));
#else
TENON_PLUGIN("receiver", VERSION == 1 ? "1" : "2");
#if VERSION == 1
TENON_EXPORT(TENON_TYPE(Receiver, "post.Receiver", take, heard));
#else
TENON_EXPORT(TENON_TYPE(Receiver, "post.Receiver", heard)
                 .method<&Receiver::take>("accept")
                 .renamed("take", "accept"));
#endif
#endif
