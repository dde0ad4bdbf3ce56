// Qt's headers come first here, so `slots`, `signals` and `emit` are macros while Tenon's are read.
#include <QObject>
#include <QString>

#include <tenon/jit.hpp>
#include <tenon/tenon.hpp>

namespace {

using Used = tenon::Signal<"used", void(int)>;

class User {
public:
    int use() {
        QObject object;
        QObject::connect(&object, &QObject::objectNameChanged,
                         [this](const QString& name) { uses_ = name.toInt(); });
        object.setObjectName(QString::number(uses_ + 1));
        int heard = 0;
        const tenon::Connection listening =
            tenon::self().connect<Used>([&](int uses) { heard += uses; });
        tenon::emit_signal<Used>(uses_);
        tenon::self().emit_signal("used", 0);
        return heard;
    }

private:
    int uses_ = 0;
    TENON_STATE(uses_);
};

} // namespace

TENON_PLUGIN("qt", "1");
TENON_EXPORT(tenon::type<User>("User").method<&User::use>("use").signal<Used>().reloadable());
