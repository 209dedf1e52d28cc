#pragma once

#include <functional>

#include "base/trace_names.h"
#include "engine/digest.h"
#include "scenario/options.h"
#include "json/writer.h"

namespace taut::lab {

/// Where an event happened. What is empty is left out of it.
struct Place {
    std::string_view flow;
    std::optional<std::uint32_t> copy;
    std::string_view node;
};

/// The record of a run: its clock, its hash, and the events that were asked for.
class Trace {
public:
    explicit Trace(TraceOptions options) : options_(std::move(options)) {}

    Time now() const { return now_; }
    void set_now(Time now) { now_ = now; }

    Digest& digest() { return digest_; }
    std::string hash() const;

    /// Whether events of this type are kept at any time and place.
    bool may_want(EventType type) const { return options_.types[static_cast<std::size_t>(type)]; }
    bool wants(EventType type, const Place& place) const {
        if (!may_want(type)) {
            return false;
        }
        return passes(type, place);
    }
    bool wants_bytes() const { return options_.bytes; }

    /// `write_fields` is given a `JsonWriter`, and is called only if the event is kept.
    template <typename WriteFields>
    void emit(EventType type, const Place& place, const WriteFields& write_fields) {
        if (may_want(type)) {
            record(type, place, write_fields);
        }
    }

    void stream_to(std::function<void(std::string_view)> sink) { sink_ = std::move(sink); }
    std::string drain();
    std::uint64_t omitted() const { return omitted_; }

private:
    template <typename WriteFields>
    void record(EventType type, Place place, const WriteFields& write_fields) {
        if (passes(type, place) && begin(type, place)) {
            write_fields(event_);
            finish();
        }
    }

    bool passes(EventType type, const Place& place) const;
    bool begin(EventType type, const Place& place);
    void finish();

    TraceOptions options_;
    Time now_{};
    Time packets_paid_until_{};
    Digest digest_;
    JsonWriter event_;
    JsonWriter kept_ = JsonWriter().begin_list();
    std::size_t kept_count_ = 0;
    std::uint64_t omitted_ = 0;
    std::function<void(std::string_view)> sink_;
};

using detail::name_in;
using detail::trace_name;

std::string to_hex(ByteSpan bytes);

} // namespace taut::lab
