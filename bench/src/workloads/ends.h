#pragma once

#include "pipes/pipe.h"
#include "rig/reactor.h"
#include "workloads/tally.h"

namespace taut::bench {

/// One side of a workload, on any transport. Each message starts with its 64-bit number.
class End : public Task {
public:
    void step() final;
    std::optional<Time> next_deadline() const final;
    int fd() const final { return pipe_.fd(); }
    bool wants_to_write() const final { return pipe_.wants_to_write(); }

protected:
    End(Pipe& pipe, std::size_t message_size);

    virtual void receive(std::uint64_t number) = 0;

    /// Sends what is due.
    virtual void act() {}

    /// When `act` next has something to send.
    virtual std::optional<Time> next_action() const { return std::nullopt; }

    bool send(std::uint64_t number);
    Time now() const { return pipe_.now(); }

private:
    Pipe& pipe_;
    std::vector<std::byte> message_;
    bool unflushed_ = false;
    bool refused_ = false;
};

/// Keeps one request outstanding, and times its round trip.
class Requester final : public End {
public:
    Requester(Pipe& pipe, std::size_t message_size, Time start, Tally& tally)
        : End(pipe, message_size), asked_at_(start), tally_(tally) {}

private:
    void receive(std::uint64_t number) override;
    void act() override;
    std::optional<Time> next_action() const override;

    std::uint64_t number_ = 0;
    Time asked_at_;
    bool outstanding_ = false;
    Tally& tally_;
};

class Echoer final : public End {
public:
    Echoer(Pipe& pipe, std::size_t message_size, Tally& tally)
        : End(pipe, message_size), tally_(tally) {}

private:
    void receive(std::uint64_t number) override;
    void act() override;

    std::optional<std::uint64_t> unanswered_;
    Tally& tally_;
};

/// When each message of a stream is due, whether or not the transport can take it then.
struct Timetable {
    Time start;
    std::int64_t per_second;

    Time due(std::uint64_t number) const;
};

class StreamSender final : public End {
public:
    /// Tells `tally` of every message in its window at once, so that one never sent still counts.
    StreamSender(Pipe& pipe, std::size_t message_size, Timetable timetable, Tally& tally);

private:
    void receive(std::uint64_t number) override;
    void act() override;
    std::optional<Time> next_action() const override { return timetable_.due(number_); }

    Timetable timetable_;
    std::uint64_t number_ = 0;
};

class StreamReceiver final : public End {
public:
    StreamReceiver(Pipe& pipe, std::size_t message_size, Timetable timetable, Tally& tally)
        : End(pipe, message_size), timetable_(timetable), tally_(tally) {}

private:
    void receive(std::uint64_t number) override;

    Timetable timetable_;
    Tally& tally_;
    std::vector<bool> seen_;
};

/// Sends as fast as the transport accepts.
class BulkSender final : public End {
public:
    BulkSender(Pipe& pipe, std::size_t message_size) : End(pipe, message_size) {}

private:
    void receive(std::uint64_t number) override;
    void act() override;
    std::optional<Time> next_action() const override { return Time{}; }

    std::uint64_t number_ = 0;
};

/// Counts messages, and throws if one is out of order.
class BulkReceiver final : public End {
public:
    BulkReceiver(Pipe& pipe, std::size_t message_size) : End(pipe, message_size) {}

    std::uint64_t count() const { return count_; }

private:
    void receive(std::uint64_t number) override;

    std::uint64_t count_ = 0;
};

} // namespace taut::bench
