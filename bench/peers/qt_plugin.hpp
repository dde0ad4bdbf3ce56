#pragma once

#include <QObject>

class QtPlugin : public QObject {
    Q_OBJECT
    Q_PLUGIN_METADATA(IID "bench.Adder/1")
};
