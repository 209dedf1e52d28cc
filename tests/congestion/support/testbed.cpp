#include "congestion/support/testbed.h"

#include <algorithm>
#include <cstring>

namespace taut::test {
namespace {

constexpr std::uint32_t sending_host = 1;
constexpr std::uint32_t receiving_host = 2;
constexpr std::uint16_t first_port = 1000;

} // namespace

Impairments link_of(double rate, Duration rtt, Duration queue, double loss) {
    return {.loss = loss,
            .delay = rtt / 2,
            .rate = static_cast<std::uint64_t>(rate),
            .queue = static_cast<std::size_t>(rate / 8 * in_seconds(queue)),
            .overhead = 28};
}

Duration percentile(std::vector<Duration> values, double share) {
    if (values.empty()) {
        return Duration::max();
    }
    const auto rank = static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
    std::nth_element(values.begin(), values.begin() + rank, values.end());
    return values.begin()[rank];
}

Testbed::Connection::Connection(SimNet& net, std::uint16_t port, const Config& config)
    : from(sending_host, port), to(receiving_host, port), sender(net.endpoint(from), to, config),
      receiver(net.endpoint(to), from, config) {}

Testbed::Testbed(const Impairments& out, const Impairments& back, std::uint64_t seed)
    : net(seed), out_(out), back_(back) {
    net.tap([this](const DatagramEvent& event) {
        const bool is_data = event.id.from == Endpoint(sending_host, event.id.from.port());
        if (!is_data || event.fate == Fate::Arrived) {
            return;
        }
        bytes_sent_ += event.fate == Fate::Overflowed ? 0 : event.bytes.size();
        if (event.fate == Fate::InFlight) {
            waits_.push_back(event.queued);
        } else if (event.fate != Fate::Lost && event.fate != Fate::Faded) {
            bytes_overflowed_ += event.bytes.size();
        }
    });
}

void Testbed::lay(const Connection& connection, Duration extra_rtt) {
    Impairments out = out_;
    Impairments back = back_;
    out.bottleneck = 1;
    back.bottleneck = back.bottleneck == 1 ? 1 : 2;
    back.delay += extra_rtt;
    net.set_link(connection.from, connection.to, out);
    net.set_link(connection.to, connection.from, back);
}

void Testbed::change(const Impairments& out, const Impairments& back) {
    out_ = out;
    back_ = back;
    for (const Connection& connection : connections_) {
        lay(connection, {});
    }
}

Testbed::Connection& Testbed::connect(const Config& config, Duration extra_rtt) {
    const auto port = static_cast<std::uint16_t>(first_port + connections_.size());
    Connection& connection = connections_.emplace_back(net, port, config);
    lay(connection, extra_rtt);
    actors_.insert(actors_.end(), {&connection.sender, &connection.receiver});
    connection.receiver.on_message([this, &connection](const Message& message) {
        Flow& flow = *std::ranges::find_if(flows_, [&](const Flow& each) {
            return each.sender == &connection.sender && each.workload.channel == message.channel;
        });
        Time::rep sent = 0;
        std::memcpy(&sent, message.payload.data(), sizeof sent);
        flow.bytes += message.payload.size();
        if (flow.workload.per_second > 0) {
            flow.latencies.push_back(net.now() - Time(sent));
        }
    });
    connection.sender.on_writable([this] {
        for (Flow& flow : flows_) {
            offer(flow);
        }
    });
    return connection;
}

Testbed::Flow& Testbed::start(Connection& connection, const Workload& workload) {
    payload_.resize(std::max(payload_.size(), workload.bytes));
    return flows_.emplace_back(Flow{workload, &connection.sender, net.now()});
}

void Testbed::offer(Flow& flow) {
    const Workload& workload = flow.workload;
    const Time::rep now = net.now().count();
    std::memcpy(payload_.data(), &now, sizeof now);
    const auto send = [&] {
        return flow.sender->send(workload.cls, ByteSpan(payload_).first(workload.bytes),
                                 {.channel = workload.channel, .key = workload.key});
    };
    if (flow.stopped) {
        flow.next = Time::max();
    } else if (workload.per_second == 0) {
        while (send()) {
        }
        flow.next = Time::max();
    } else if (flow.next <= net.now()) {
        send();
        flow.next += Duration(static_cast<Duration::rep>(1e9 / workload.per_second));
    }
}

void Testbed::run(Duration duration) {
    for (const Time end = net.now() + duration; net.now() < end;) {
        Time next = end;
        for (Flow& flow : flows_) {
            if (flow.next <= net.now()) {
                offer(flow);
            }
            next = std::min(next, flow.next);
        }
        net.run_until(actors_, next);
    }
}

void Testbed::measure(Duration duration) {
    for (Flow& flow : flows_) {
        flow.bytes = 0;
        flow.latencies.clear();
    }
    waits_.clear();
    bytes_sent_ = bytes_overflowed_ = 0;
    measured_from_ = net.now();
    run(duration);
}

double Testbed::goodput(const Flow& flow) const {
    return 8 * static_cast<double>(flow.bytes) / in_seconds(net.now() - measured_from_);
}

double Testbed::overflow() const {
    return static_cast<double>(bytes_overflowed_) /
           static_cast<double>(std::max<std::uint64_t>(bytes_sent_, 1));
}

} // namespace taut::test
