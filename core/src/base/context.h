#pragma once

#include "base/block_pool.h"
#include "base/settings.h"
#include "base/watcher.h"
#include "taut/cipher.h"

namespace taut::detail {

/// Where lives, tokens and seeds come from.
class RandomSource {
public:
    virtual std::uint64_t random() = 0;

protected:
    ~RandomSource() = default;
};

/// What the peers of one `Session` or `Node` share. It has no clock: each call is told the time.
class Context {
public:
    Context(Settings checked, Time now, RandomSource& source, Watcher& events,
            Cipher* cipher = nullptr)
        : settings(std::move(checked)), dice(source), watcher(events),
          guard(cipher != nullptr ? cipher->make_guard(settings.cluster, dice.random() | 1)
                                  : nullptr),
          life(guard ? guard->life() : dice.random() | 1), born(now) {}
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;

    Settings settings; ///< Only its engine changes them.
    RandomSource& dice;
    Watcher& watcher;
    const std::unique_ptr<Guard> guard; ///< Null unless the transport seals.
    const std::uint64_t life;
    const Time born;
    BlockPool pool;
    bool wants_trim = false; ///< A peer has gone quiet, so spare memory should be returned.

    MessageId next_message_id() { return ++last_message_id_; }

private:
    MessageId last_message_id_ = 0;
};

} // namespace taut::detail
