#pragma once

#include <QObject>

// moc does not expand macros that declare classes.
// clang-format off
class QtLevel1 : public QObject { Q_OBJECT };
class QtLevel2 : public QtLevel1 { Q_OBJECT };
class QtLevel3 : public QtLevel2 { Q_OBJECT };
class QtLevel4 : public QtLevel3 { Q_OBJECT };
class QtLevel5 : public QtLevel4 { Q_OBJECT };
class QtLevel6 : public QtLevel5 { Q_OBJECT };
class QtLevel7 : public QtLevel6 { Q_OBJECT };
class QtLevel8 : public QtLevel7 { Q_OBJECT };
// clang-format on

class QtSmall : public QObject {
    Q_OBJECT

public:
    Q_INVOKABLE int add(int a, int b) const { return a + b + value; }
    void set(int next) { value = next; }
    Q_SIGNAL void fired(int);

    int value = 0;
};
