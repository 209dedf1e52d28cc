#include "taut/sim_net.h"

#include <algorithm>
#include <stdexcept>

#include "sim/network.h"
#include "sim/scheduler.h"

namespace taut {
namespace {

/// Leaves room to add any delay or timeout to the clock without overflow.
constexpr Time end_of_time = std::chrono::years(100);

[[noreturn, gnu::noinline]] void refuse_duration() {
    throw std::invalid_argument("SimNet's clock moves only forwards, and for 100 years");
}

Time after(Time now, Duration duration) {
    if (duration < Duration::zero() || duration > end_of_time - now) {
        refuse_duration();
    }
    return now + duration;
}

} // namespace

class SimNet::Impl : public sim::Network {
public:
    using Network::Network;

    std::vector<Endpoint> ready_addresses;
};

SimNet::SimNet(std::uint64_t seed, const Impairments& impairments)
    : impl_(std::make_unique<Impl>(seed, impairments)) {}
SimNet::SimNet(SimNet&& other) noexcept = default;
SimNet& SimNet::operator=(SimNet&& other) noexcept = default;
SimNet::~SimNet() = default;

UdpTransport& SimNet::endpoint(const Endpoint& address) {
    return impl_->port(address);
}

Time SimNet::now() const {
    return impl_->now();
}

void SimNet::advance(Duration duration) {
    impl_->advance_to(after(now(), duration));
}

bool SimNet::run_until(const std::vector<Steppable*>& actors, Time end,
                       const std::function<bool()>& done) {
    return sim::Scheduler(*impl_, actors).run_until(std::min(end, end_of_time), done);
}

bool SimNet::run_for(const std::vector<Steppable*>& actors, Duration duration,
                     const std::function<bool()>& done) {
    return run_until(actors, after(now(), duration), done);
}

void SimNet::wake(const Endpoint& address) {
    impl_->mark_ready(impl_->port(address));
}

Time SimNet::arrival() const {
    return impl_->next_arrival();
}

std::span<const Endpoint> SimNet::take_ready() {
    impl_->ready_addresses.clear();
    impl_->take_ready(
        [this](const sim::Port& port) { impl_->ready_addresses.push_back(port.local_endpoint()); });
    return impl_->ready_addresses;
}

void SimNet::set_default(const Impairments& impairments) {
    impl_->topology().set_default(impairments);
}

void SimNet::set_link(const Endpoint& from, const Endpoint& to, const Impairments& impairments) {
    impl_->topology().set_link(sim::key_of(from), sim::key_of(to), impairments);
}

void SimNet::reset_link(const Endpoint& from, const Endpoint& to) {
    impl_->topology().reset_link(sim::key_of(from), sim::key_of(to));
}

void SimNet::partition(const std::vector<Endpoint>& side) {
    impl_->topology().partition(side);
}

void SimNet::heal() {
    impl_->topology().heal();
}

void SimNet::set_capacity(std::uint32_t bottleneck, Capacity capacity) {
    impl_->topology().set_capacity(bottleneck, std::move(capacity));
}

void SimNet::set_nat(const Endpoint& endpoint, const std::optional<Nat>& nat) {
    impl_->port(endpoint);
    impl_->addressing().set_nat(endpoint, nat);
}

void SimNet::rebind(const Endpoint& endpoint) {
    impl_->addressing().rebind(endpoint);
}

void SimNet::move(const Endpoint& endpoint, const Endpoint& address) {
    impl_->move(endpoint, address);
}

void SimNet::set_receive_queue(const Endpoint& address, std::size_t datagrams) {
    impl_->port(address).set_capacity(datagrams);
}

void SimNet::clear_receive_queue(const Endpoint& address) {
    impl_->advance_to(now());
    impl_->port(address).clear();
}

void SimNet::tap(std::function<void(const DatagramEvent&)> handler) {
    impl_->tap.set(std::move(handler));
}

void SimNet::drop(const DatagramId& id) {
    impl_->drop(id);
}

void SimNet::drop_if(std::function<bool(const DatagramId&, ByteSpan)> filter) {
    impl_->filter.set(std::move(filter));
}

SimStats SimNet::stats() const {
    return impl_->stats();
}

} // namespace taut
