#include "support/pair.h"

#include <algorithm>
#include <cstring>

namespace taut::test {
namespace {

std::vector<std::byte> payload_for(std::uint32_t index, std::size_t size) {
    std::vector<std::byte> payload(size);
    std::uint32_t state = index;
    for (std::byte& byte : payload) {
        state = state * 1664525 + 1013904223;
        byte = static_cast<std::byte>(state >> 24);
    }
    std::memcpy(payload.data(), &index, sizeof index);
    return payload;
}

} // namespace

End::End(SimNet& net, Endpoint own_address, End& other, Config own_config)
    : address(own_address), config(std::move(own_config)), net_(net), other_(other) {}

void End::stop() {
    session.reset();
    for (std::size_t i = first_of_life_; i < sent.size(); ++i) {
        sent[i].orphaned = !sent[i].outcome;
    }
    first_of_life_ = sent.size();
    unsettled_ = 0;
    to_offer_ = 0;
}

void End::restart() {
    stop();
    session = std::make_unique<Session>(net_.endpoint(address), other_.address, config);
    session->on_message([this](const Message& message) { on_message(message); });
    session->on_outcome([this](MessageId id, Outcome outcome) { on_outcome(id, outcome); });
    session->on_peer([this](PeerEvent change) { events.push_back(change); });
    session->on_writable([this] { offer(); });
}

SendResult End::send(Class cls, std::size_t size, const SendOptions& options) {
    const auto index = static_cast<std::uint32_t>(sent.size());
    const SendResult result = session->send(cls, payload_for(index, size), options);
    if (result) {
        EXPECT_EQ(result.id, index - first_of_life_ + 1);
        sent.push_back({cls, options.channel, size, net_.now()});
        unsettled_ += cls != Class::Unreliable ? 1 : 0;
    }
    return result;
}

void End::send_all(std::size_t count, Class cls, std::size_t size, const SendOptions& options) {
    to_offer_ = count;
    offer_one_ = [=, this] { return send(cls, size, options); };
    offer();
}

void End::offer() {
    while (to_offer_ > 0 && offer_one_()) {
        --to_offer_;
    }
}

void End::on_message(const Message& message) {
    std::uint32_t index = 0;
    ASSERT_GE(message.payload.size(), sizeof index);
    std::memcpy(&index, message.payload.data(), sizeof index);
    ASSERT_LT(index, other_.sent.size());
    Sent& record = other_.sent[index];
    EXPECT_FALSE(record.delivered_at) << "message " << index << " came twice";
    EXPECT_NE(record.outcome, Outcome::Dropped) << "message " << index;
    EXPECT_EQ(message.cls, record.cls);
    EXPECT_EQ(message.channel, record.channel);
    EXPECT_TRUE(std::ranges::equal(message.payload, payload_for(index, record.size)));
    if (message.cls == Class::ReliableOrdered) {
        EXPECT_LT(std::exchange(last_ordered_[message.channel], index), std::size_t{index});
    }
    record.delivered_at = net_.now();
    arrivals.push_back(index);
    if (after_message) {
        after_message(message);
    }
}

void End::on_outcome(MessageId id, Outcome outcome) {
    Sent& record = sent.at(first_of_life_ + id - 1);
    EXPECT_NE(record.cls, Class::Unreliable);
    EXPECT_FALSE(record.outcome) << "message " << id << " got a second outcome";
    if (outcome != Outcome::Unknown) {
        EXPECT_EQ(record.delivered_at.has_value(), outcome == Outcome::Delivered) << "id " << id;
    }
    record.outcome = outcome;
    --unsettled_;
}

std::size_t End::delivered() const {
    return other_.arrivals.size();
}

std::size_t End::count(Outcome outcome) const {
    return static_cast<std::size_t>(
        std::ranges::count_if(sent, [=](const Sent& each) { return each.outcome == outcome; }));
}

bool End::settled() const {
    return unsettled_ == 0 && to_offer_ == 0;
}

Pair::Pair(const Impairments& link, const Config& config, std::uint64_t seed)
    : net(seed, link), a(net, {1, 1}, b, config), b(net, {2, 2}, a, config) {
    a.restart();
    b.restart();
}

void Pair::run(Duration duration) {
    run_until({}, duration);
}

bool Pair::run_until(const std::function<bool()>& done, Duration limit) {
    std::vector<Steppable*> running;
    for (End* end : {&a, &b}) {
        if (end->session) {
            running.push_back(end->session.get());
        }
    }
    return net.run_for(running, limit, done);
}

bool Pair::settle(Duration limit) {
    return run_until([this] { return a.settled() && b.settled(); }, limit);
}

void Pair::warm_up() {
    for (int i = 0; i < 24; ++i) {
        ASSERT_TRUE(a.send(Class::ReliableOrdered));
        ASSERT_TRUE(b.send(Class::ReliableOrdered));
        ASSERT_TRUE(settle());
        run(5ms);
    }
}

void Pair::drop_next(unsigned count) {
    net.drop_if([count, from = a.address](const DatagramId& id, ByteSpan) mutable {
        const bool drop = id.from == from && count > 0;
        count -= drop ? 1 : 0;
        return drop;
    });
}

} // namespace taut::test
