#include "chatter.h"

#include <cstring>

namespace taut::mesh {
namespace {

/// The least `max_message` that a life draws.
constexpr std::size_t longest_for_all = 3000 - messaging_overhead;

std::vector<std::byte> bytes_with(std::size_t serial, std::size_t size) {
    std::vector<std::byte> bytes(std::max(size, sizeof serial), static_cast<std::byte>(serial));
    std::memcpy(bytes.data(), &serial, sizeof serial);
    return bytes;
}

std::size_t serial_in(ByteSpan bytes) {
    std::size_t serial = 0;
    std::memcpy(&serial, bytes.data(), std::min(bytes.size(), sizeof serial));
    return serial;
}

} // namespace

void Chatter::on_start(Life& life) {
    subscribe(life);
    life.node->on_published([this, &life](MessageId id, const Member& member, Outcome outcome) {
        on_outcome(life, id, *world_.find(member.life), outcome);
    });
    life.node->serve("echo", [this, &life](const Member&, ByteSpan payload, const Responder& to) {
        on_request(life, payload, to);
    });
}

void Chatter::subscribe(Life& life) {
    subscriptions_[life.number] = life.node->subscribe(
        "t/*", [this, &life, number = ++subscriptions_made_](const Member&, std::string_view topic,
                                                             const Message& message) {
            on_publication(life, number, topic, message);
        });
}

void Chatter::act(Life& from, const std::string& to, Class cls, std::size_t size,
                  SendOptions options) {
    Dice& dice = world_.dice;
    const std::uint64_t draw = dice.below(100);
    if (draw == 0) {
        subscribe(from);
    } else if (draw < 30) {
        const RequestId id = ask(from, to, size, dice.up_to({50ms, 2s, 20s}), false);
        if (draw < 5) {
            world_.after(dice.up_to({1ms, 1s}), [this, &from, id] {
                if (world_.awake(from)) {
                    from.node->cancel(id);
                }
            });
        }
    } else {
        options.retain = dice.chance(0.1);
        publish(from, {&from, "t/" + std::to_string(dice.below(6)), cls, options}, size);
    }
}

void Chatter::publish(Life& from, Publication publication, std::size_t size) {
    const std::size_t serial = publications_.size();
    const PublishResult result = from.node->publish(publication.topic, publication.cls,
                                                    bytes_with(serial, size), publication.options);
    world_.log(from, " publishes #", serial, " on ", publication.topic, " in class ",
               static_cast<int>(publication.cls), " to ", result.accepted);
    const auto running = std::ranges::count_if(world_.lives, &Life::running);
    world_.require(!publication.must_arrive || std::cmp_equal(result.accepted, running),
                   "subscription lost", from, " reaches ", result.accepted, " of ", running);
    publication.outcomes_due = publication.cls == Class::Unreliable ? 0 : result.accepted;
    publications_.push_back(std::move(publication));
    serials_[{from.number, result.id}] = serial;
}

void Chatter::on_publication(const Life& to, std::size_t subscription, std::string_view topic,
                             const Message& message) {
    const std::size_t serial = serial_in(message.payload);
    Publication& publication = publications_.at(serial);
    world_.log(to, " receives #", serial);
    world_.require(
        topic == publication.topic &&
            std::ranges::equal(message.payload, bytes_with(serial, message.payload.size())),
        "1 altered", "#", serial);
    const std::size_t last_taker = std::exchange(publication.received[&to], subscription);
    if (publication.options.retain) { // Each new subscription gets it again.
        world_.require(last_taker != subscription, "1 repeated", "retained #", serial, " at ", to);
        return;
    }
    world_.require(last_taker == 0, "1 repeated", "#", serial, " at ", to);
    const auto outcome = publication.outcomes.find(&to);
    world_.require(outcome == publication.outcomes.end() || outcome->second != Outcome::Dropped,
                   "2 false outcome", "#", serial, " reached ", to, " after Dropped");
    Newest& newest = newest_[{publication.from->number, to.number, publication.topic}];
    if (publication.cls == Class::ReliableOrdered) {
        world_.require(std::exchange(newest.ordered, serial) <= serial, "1 order", "#", serial,
                       " at ", to);
    }
    if (const std::optional<std::uint64_t> key = publication.options.key) {
        world_.require(std::exchange(newest.by_key[*key], serial) <= serial, "10 stale", "#",
                       serial, " came after a newer one with its key at ", to);
    }
}

void Chatter::on_outcome(const Life& from, MessageId id, const Life& to, Outcome outcome) {
    const std::size_t serial = serials_.at({from.number, id});
    Publication& publication = publications_.at(serial);
    world_.log(from, " has outcome ", static_cast<int>(outcome), " of #", serial, " for ", to);
    world_.require(publication.outcomes.emplace(&to, outcome).second &&
                       publication.outcomes.size() <= publication.outcomes_due,
                   "2 second outcome", "#", serial, " for ", to);
    const bool received = publication.received.contains(&to);
    world_.require(outcome == Outcome::Delivered
                       ? received
                       : outcome == Outcome::Unknown || !received || publication.options.retain,
                   "2 false outcome", "#", serial, " for ", to);
    world_.require(!publication.must_arrive || outcome == Outcome::Delivered, "11 not delivered",
                   "#", serial, " to ", to);
}

RequestId Chatter::ask(Life& from, const std::string& to, std::size_t size, Duration timeout,
                       bool must_arrive) {
    const std::size_t serial = requests_.size();
    requests_.push_back({&from, must_arrive});
    world_.log(from, " makes request ", serial, " of ", to);
    return from.node->request(to, "echo", bytes_with(serial, size), timeout,
                              [this, serial](const Reply& reply) { on_reply(serial, reply); });
}

void Chatter::on_request(Life& life, ByteSpan payload, const Responder& responder) {
    const std::size_t serial = serial_in(payload);
    Request& request = requests_.at(serial);
    world_.log(life, " runs request ", serial);
    world_.require(++request.runs == 1, "request run twice", serial);
    world_.require(request.status != RequestStatus::NotRun, "request run after NotRun", serial);
    const auto answer = [responder,
                         reply = bytes_with(serial, std::min(payload.size(), longest_for_all))] {
        responder.reply(reply);
    };
    if (request.must_arrive || world_.dice.chance(0.7)) {
        answer();
    } else {
        world_.after(world_.dice.up_to({10ms, 3s}), answer);
    }
}

void Chatter::on_reply(std::size_t serial, const Reply& reply) {
    Request& request = requests_.at(serial);
    world_.log("request ", serial, " ends in ", static_cast<int>(reply.status), " ", reply.error);
    world_.require(!std::exchange(request.status, reply.status), "request ended twice", serial);
    const bool is_true = reply.status == RequestStatus::Replied
                             ? request.runs == 1 && serial_in(reply.payload) == serial
                             : reply.status == RequestStatus::Unknown ||
                                   (reply.status == RequestStatus::NotRun && request.runs == 0);
    world_.require(is_true, "false result", "request ", serial, ": ", reply.error);
    world_.require(!request.must_arrive || reply.status == RequestStatus::Replied, "11 no reply",
                   "request ", serial, ": ", reply.error);
}

void Chatter::begin_roll_call() {
    for (Life& from : world_.lives) {
        if (!from.running()) {
            continue;
        }
        publish(from, {&from, "t/0", Class::ReliableOrdered, {}, true}, 8);
        for (const Life& to : world_.lives) {
            if (to.running()) {
                ask(from, to.config.name, 8, 30s, true);
            }
        }
    }
}

std::string Chatter::unfinished() const {
    // A life that has stopped by itself has told everything. One that crashed has not.
    const auto owes = [](const Life& life) { return life.exists() || life.stopped; };
    for (std::size_t i = 0; i < publications_.size(); ++i) {
        const Publication& publication = publications_[i];
        if (owes(*publication.from) && publication.outcomes.size() < publication.outcomes_due) {
            return "#" + std::to_string(i) + " lacks an outcome";
        }
    }
    for (std::size_t i = 0; i < requests_.size(); ++i) {
        if (owes(*requests_[i].from) && !requests_[i].status) {
            return "request " + std::to_string(i) + " has not ended";
        }
    }
    return {};
}

} // namespace taut::mesh
