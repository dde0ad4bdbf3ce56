#include "remote/tls.hpp"

#include <fstream>

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "remote/loop.hpp"

namespace tenon::remote {
namespace {

constexpr std::size_t max_pem_bytes = std::size_t{1} << 20;

std::string read_pem(const char* path) {
    std::ifstream file(path, std::ios::binary);
    std::string text(max_pem_bytes, '\0');
    file.read(text.data(), max_pem_bytes);
    if (file.good()) fail(TN_LIMIT, "{} has more than {} MiB", path, max_pem_bytes >> 20);
    if (!file.eof()) fail_errno(fmt::format("cannot read {}", path));
    text.resize(static_cast<std::size_t>(file.gcount()));
    return text;
}

template <class T> T parse_pem(const std::string& text, const char* path, const char* what) try {
    return T(kj::StringPtr(text.c_str()));
} catch (const kj::Exception&) {
    fail(TN_BAD_FILE, "{} does not hold {} in PEM format", path, what);
}

// Cap'n Proto would take several certificates in one text for a chain, and trust only the first.
std::vector<kj::TlsCertificate> read_authorities(const char* path) {
    const std::string text = read_pem(path);
    std::vector<kj::TlsCertificate> all;
    for (std::size_t at = text.find("-----BEGIN CERT"); at != std::string::npos;) {
        const std::size_t next = text.find("-----BEGIN CERT", at + 1);
        all.push_back(
            parse_pem<kj::TlsCertificate>(text.substr(at, next - at), path, "certificates"));
        at = next;
    }
    if (all.empty()) fail(TN_BAD_FILE, "{} does not hold certificates in PEM format", path);
    return all;
}

// Cap'n Proto does not check this, and every handshake would then fail for no clear reason.
bool is_pair(const tn_tls_files& files) {
    const std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> trial(SSL_CTX_new(TLS_method()),
                                                             SSL_CTX_free);
    KJ_DEFER(ERR_clear_error());
    return trial && SSL_CTX_use_PrivateKey_file(trial.get(), files.key, SSL_FILETYPE_PEM) == 1 &&
           SSL_CTX_use_certificate_chain_file(trial.get(), files.certificate) == 1 &&
           SSL_CTX_check_private_key(trial.get()) == 1;
}

} // namespace

std::shared_ptr<kj::TlsContext> tls_for(const Address& address, const tn_tls_files& files,
                                        bool is_server) {
    const auto is_given = [](const char* path) { return path && *path ? 1 : 0; };
    const int given = is_given(files.certificate) + is_given(files.key) + is_given(files.authority);
    if (address.is_unix() && given > 0) fail(TN_INVALID_ARGUMENT, "a Unix socket uses no TLS");
    if (address.is_unix()) return nullptr;
    if (given < 3)
        fail(TN_INVALID_ARGUMENT,
             "TCP needs TLS: give a certificate, its key, and the authority that signs the peers'");

    // At exit, OpenSSL would free what it keeps for threads that are still running.
    OPENSSL_init_ssl(OPENSSL_INIT_NO_ATEXIT, nullptr);
    const kj::TlsKeypair own{
        parse_pem<kj::TlsPrivateKey>(read_pem(files.key), files.key, "a key without a password"),
        parse_pem<kj::TlsCertificate>(read_pem(files.certificate), files.certificate,
                                      "a certificate")};
    const std::vector<kj::TlsCertificate> authorities = read_authorities(files.authority);
    kj::TlsContext::Options options;
    options.useSystemTrustStore = false;
    // A client checks the server in any case, and without this option says what is wrong with it.
    options.verifyClients = is_server;
    options.trustedCertificates = {authorities.data(), authorities.size()};
    options.defaultKeypair = own;
    // OpenSSL would take an error that other code has left on a thread for one of the connection's.
    Loop::get().prepare_drivers_with(ERR_clear_error);
    if (!is_pair(files))
        fail(TN_BAD_FILE, "{} is not the key of the certificate {}", files.key, files.certificate);
    try {
        return std::make_shared<kj::TlsContext>(kj::mv(options));
    } catch (const kj::Exception& exception) {
        fail(TN_BAD_FILE, "cannot use {} with {}: {}", files.certificate, files.key,
             exception.getDescription().cStr());
    }
}

} // namespace tenon::remote
