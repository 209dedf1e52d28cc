#pragma once

#include <functional>

#include "support/bytes.h"
#include "taut/transport.h"
#include "wire/envelope.h"

namespace taut::test {

/// A user's transport around a sealing one, as the release's manual allowed. It sees what a holder
/// of the shared key would, and may change it.
class Tamperer final : public UdpTransport {
public:
    explicit Tamperer(UdpTransport& inner) : inner_(inner) {}

    std::size_t send(std::span<const Datagram> batch) override {
        for (Datagram datagram : batch) {
            Bytes bytes(datagram.bytes.begin(), datagram.bytes.end());
            const bool has_checksum = checksum_.verify(bytes).has_value();
            on_send(bytes);
            if (has_checksum) {
                checksum_.fill(bytes);
            }
            datagram.bytes = bytes;
            inner_.send({&datagram, 1});
        }
        return batch.size();
    }

    std::size_t recv(std::span<Datagram> batch) override { return inner_.recv(batch); }
    Time now() const override { return inner_.now(); }
    std::uint64_t random() override { return inner_.random(); }
    std::size_t max_datagram() const override { return inner_.max_datagram(); }
    Endpoint local_endpoint() const override { return inner_.local_endpoint(); }

    std::function<void(Bytes&)> on_send = [](Bytes&) {};

private:
    UdpTransport& inner_;
    wire::Checksum checksum_{""};
};

} // namespace taut::test
