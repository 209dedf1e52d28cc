#include "node_keys.h"

namespace taut::tools {
namespace {

/// Strangers cause these reports, and must not be able to fill a log with them.
constexpr Duration between_reports = std::chrono::seconds(10);

} // namespace

NodeKeys::NodeKeys(KeyedSocket& socket, const NodePrinter& printer)
    : socket_(socket), printer_(printer) {
    socket_.on_mismatch([this](const KeyMismatch& mismatch) { report(mismatch); });
    socket_.on_refusal([this](const Refusal& refusal) {
        printer_.problem(refusal.source ? "refusing what came from " + refusal.source->to_string() +
                                              ": " + refusal.text
                                        : refusal.text);
    });
}

void NodeKeys::show() const {
    if (const Sealing* const sealing = socket_.sealing()) {
        printer_.keys(sealing->key_ids(), sealing->stats(), !sealing->identity_name().empty());
    } else {
        printer_.problem("this node has no --key-file");
    }
}

void NodeKeys::reload() {
    try {
        socket_.reload_keys();
        show();
    } catch (const std::exception& error) {
        printer_.problem(std::string("keeping the old keys: ") + error.what());
    }
}

void NodeKeys::report_plaintext(const NodeStats& stats) {
    if (stats.packets_plaintext > 0 && !std::exchange(plaintext_reported_, true)) {
        printer_.problem(std::string("dropping unsealed datagrams from beyond loopback: ") +
                         ways_beyond_loopback);
    }
}

void NodeKeys::report(const KeyMismatch& mismatch) {
    Time& next_report = mismatch.key_id ? next_sealed_report_ : next_unsealed_report_;
    const Time now = socket_.udp().now();
    if (now >= next_report) {
        next_report = now + between_reports;
        printer_.problem("ignoring " + mismatch.source.to_string() + ": it " +
                         socket_.explain(mismatch));
    }
}

} // namespace taut::tools
