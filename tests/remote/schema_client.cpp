// A client that uses the schema and Cap'n Proto, and none of Tenon's code.
// Usage: schema_client ADDRESS PATH METHOD NUMBER [CALLS]
// It prints the result of each call, which it makes without waiting for the earlier ones.
#include <iostream>
#include <string>
#include <vector>

#include <capnp/ez-rpc.h>
#include <tenon.capnp.h>

using namespace tenon::wire;

int main(int argc, char** argv) try {
    if (argc < 5) return 2;
    capnp::EzRpcClient client(argv[1]);
    auto resolving = client.getMain<Target>().requestRequest();
    resolving.getRequest().setOperation(Operation::RESOLVE);
    resolving.getRequest().setName(argv[2]);
    Target::Client object = resolving.send()
                                .wait(client.getWaitScope())
                                .getReply()
                                .getResult()
                                .getReferences()[0]
                                .getTarget();

    std::vector<capnp::RemotePromise<Target::RequestResults>> calls;
    for (int left = argc > 5 ? std::stoi(argv[5]) : 1; left > 0; --left) {
        auto calling = object.requestRequest();
        calling.getRequest().setOperation(Operation::CALL);
        calling.getRequest().setName(argv[3]);
        calling.getRequest().getArguments().initValues(1)[0].setInt(std::stol(argv[4]));
        calls.push_back(calling.send());
    }
    for (auto& each : calls) {
        const auto response = each.wait(client.getWaitScope());
        const Reply::Reader reply = response.getReply();
        if (reply.isError())
            std::cout << reply.getError().getMessage().cStr() << '\n';
        else if (const Value::Reader value = reply.getResult().getValues()[0]; value.isInt())
            std::cout << value.getInt() << '\n';
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
