#include "reflection.hpp"

#ifdef HAVE_QT

#include <memory>

#include <QMetaMethod>
#include <QPluginLoader>

#include "copies.hpp"
#include "qt_types.hpp"

bench::ReflectionPeer bench::make_qt() {
    const std::shared_ptr<QObject> leaf = std::make_shared<QtLevel8>();
    const auto small = std::make_shared<QtSmall>();
    const auto receiver = std::make_shared<QtSmall>();
    const auto cast = [leaf] { return qobject_cast<QtLevel4*>(hide(leaf.get())); };
    const QMetaObject& meta = QtSmall::staticMetaObject;
    const auto invoke = [small, add = meta.method(meta.indexOfMethod("add(int,int)"))] {
        int sum = 0;
        add.invoke(hide(small.get()), Qt::DirectConnection, Q_RETURN_ARG(int, sum), Q_ARG(int, 2),
                   Q_ARG(int, 3));
        return sum;
    };
    QObject::connect(small.get(), &QtSmall::fired, receiver.get(), &QtSmall::set,
                     Qt::DirectConnection);
    const auto fire = [small, receiver] { hide(small.get())->fired(7); };
    fire();
    check(cast() && invoke() == 5 && receiver->value == 7);
    return {.name = "Qt",
            .cast_class = repeat([=] { keep(cast()); }),
            .invoke_cached = repeat([=] { keep(invoke()); }),
            .emit_signal = repeat(fire)};
}

bench::Peer bench::qt_discover() {
    return {"Qt", [paths = make_copies(QT_PLUGIN_PATH)](std::int64_t) {
                for (const std::string& each : paths)
                    check(QPluginLoader(each.c_str()).metaData().contains("IID"));
            }};
}

#else

bench::ReflectionPeer bench::make_qt() { return {"Qt"}; }
bench::Peer bench::qt_discover() { return {"Qt", {}}; }

#endif
