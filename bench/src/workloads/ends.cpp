#include "workloads/ends.h"

#include <cstring>
#include <stdexcept>

namespace taut::bench {
namespace {

void expect_delivery(bool as_promised, const char* fault) {
    if (!as_promised) {
        throw std::runtime_error(std::string("the transport delivered a message ") + fault);
    }
}

} // namespace

End::End(Pipe& pipe, std::size_t message_size) : pipe_(pipe), message_(message_size) {
    pipe_.on_message = [this](ByteSpan message) {
        expect_delivery(message.size() == message_.size(), "of the wrong size");
        std::uint64_t number = 0;
        std::memcpy(&number, message.data(), sizeof number);
        receive(number);
    };
}

void End::step() {
    pipe_.step();
    refused_ = false;
    act();
    if (std::exchange(unflushed_, false) || pipe_.wants_to_write()) {
        pipe_.flush();
    }
}

std::optional<Time> End::next_deadline() const {
    const std::optional<Time> timer = pipe_.next_deadline();
    const std::optional<Time> action = refused_ ? std::nullopt : next_action();
    return timer && (!action || *timer < *action) ? timer : action;
}

bool End::send(std::uint64_t number) {
    std::memcpy(message_.data(), &number, sizeof number);
    refused_ = !pipe_.send(message_);
    unflushed_ = unflushed_ || !refused_;
    return !refused_;
}

// Both ends of a request answer from inside the handler, so that the ack can ride on the answer.
void Requester::receive(std::uint64_t number) {
    expect_delivery(outstanding_ && number == number_, "that was not asked for");
    const Time arrival = now();
    tally_.complete(asked_at_, arrival);
    tally_.count_delivery(arrival);
    ++number_;
    asked_at_ = arrival;
    outstanding_ = false;
    act();
}

void Requester::act() {
    if (!outstanding_ && asked_at_ <= now() && send(number_)) {
        outstanding_ = true;
        tally_.expect(asked_at_);
    }
}

std::optional<Time> Requester::next_action() const {
    return outstanding_ ? std::nullopt : std::optional(asked_at_);
}

void Echoer::receive(std::uint64_t number) {
    tally_.count_delivery(now());
    unanswered_ = number;
    act();
}

void Echoer::act() {
    if (unanswered_ && send(*unanswered_)) {
        unanswered_.reset();
    }
}

Time Timetable::due(std::uint64_t number) const {
    return start + Duration(std::chrono::seconds(number)) / per_second;
}

StreamSender::StreamSender(Pipe& pipe, std::size_t message_size, Timetable timetable, Tally& tally)
    : End(pipe, message_size), timetable_(timetable) {
    for (std::uint64_t number = 0; timetable_.due(number) < tally.window().end; ++number) {
        tally.expect(timetable_.due(number));
    }
}

void StreamSender::receive(std::uint64_t /*number*/) {
    expect_delivery(false, "to the sender");
}

void StreamSender::act() {
    const Time time = now();
    while (timetable_.due(number_) <= time && send(number_)) {
        ++number_;
    }
}

void StreamReceiver::receive(std::uint64_t number) {
    const Time arrival = now();
    expect_delivery(timetable_.due(number) <= arrival, "before it was sent");
    seen_.resize(std::max<std::size_t>(seen_.size(), number + 1));
    expect_delivery(!seen_[number], "twice");
    seen_[number] = true;
    tally_.complete(timetable_.due(number), arrival);
    tally_.count_delivery(arrival);
}

void BulkSender::receive(std::uint64_t /*number*/) {
    expect_delivery(false, "to the sender");
}

void BulkSender::act() {
    // Bounded, so that acks are read even while the transport accepts everything.
    for (int count = 0; count < 2048 && send(number_); ++count) {
        ++number_;
    }
}

void BulkReceiver::receive(std::uint64_t number) {
    expect_delivery(number == count_, "out of order");
    ++count_;
}

} // namespace taut::bench
