#include <bit>

#include "file/input.h"
#include "file/transfer.h"
#include "file/worker.h"

namespace taut::tools::file {
namespace {

constexpr std::size_t chunk_size = std::size_t{64} << 10;

/// Enough that the worker has something to do while the loop is busy.
constexpr std::size_t reads_ahead = 16;

constexpr std::uint64_t least_lead = 2 * reads_ahead * chunk_size;

/// The stream must keep flowing for the several round trips that a twice-lost packet takes.
constexpr std::uint64_t windows_ahead = 6;

/// Progress shows a message at a time, and a slow link takes a minute over a chunk. So messages
/// start small, and grow to this share of what has been sent.
constexpr std::uint64_t least_message = 4096;
constexpr std::uint64_t messages_per_whole = 256;

class Sender final : public Role {
public:
    Sender(Link& link, std::shared_ptr<Input> input)
        : link_(link), input_(std::move(input)), offer_{max_lead, input_->size()},
          worker_(link.loop()) {}

    void handle(const Note& note) override {
        if (!link_.begun()) {
            await_acceptance(note);
        } else if (const auto* written = std::get_if<Written>(&note)) {
            written_ = std::min(written->total, sent_);
            lead_ = std::min(least_lead + windows_ahead * link_.stats().window, offer_.lead);
            read_more();
        } else if (std::holds_alternative<Done>(note) && digest_) {
            written_ = sent_;
            link_.finish();
        }
    }

    void tick() override {
        // The last offer may have timed out, or reached a receiver that was just leaving.
        if (!link_.begun() && link_.settled()) {
            link_.send(offer_);
        }
    }

    void resume() override { read_more(); }

    Progress progress() const override {
        return {"sending", Progress::Unit::Bytes, written_, offer_.size};
    }

    Digest digest() const { return *digest_; }

private:
    void await_acceptance(const Note& note) {
        if (std::holds_alternative<Offer>(note)) {
            throw std::runtime_error("both ends are send_file; one must be recv_file");
        }
        if (std::holds_alternative<Accept>(note)) {
            link_.begin();
            read_more();
        }
    }

    bool may_read() const {
        const std::uint64_t sent_after_reading = sent_ + (reading_ + 1) * chunk_size;
        return link_.begun() && !digest_ && !link_.has_backlog() && reading_ < reads_ahead &&
               sent_after_reading - written_ <= lead_;
    }

    void read_more() {
        for (; may_read(); ++reading_) {
            const auto chunk = std::make_shared<Bytes>();
            worker_.submit([input = input_, chunk] { *chunk = input->read(chunk_size); },
                           [this, chunk] { send_chunk(*chunk); });
        }
    }

    void send_chunk(const Bytes& chunk) {
        --reading_;
        if (!chunk.empty()) {
            send_data(chunk);
            read_more();
        } else if (!digest_) {
            digest_ = input_->digest(); // Reads past the end leave the hash alone.
            link_.send(End{*digest_});
        }
    }

    void send_data(ByteSpan rest) {
        while (!rest.empty()) {
            const std::uint64_t most =
                std::bit_floor(std::max(least_message, sent_ / messages_per_whole));
            const auto size = static_cast<std::size_t>(std::min<std::uint64_t>(rest.size(), most));
            link_.send(Data{rest.first(size)});
            sent_ += size;
            rest = rest.subspan(size);
        }
    }

    Link& link_;
    std::shared_ptr<Input> input_;
    Offer offer_;
    std::uint64_t lead_ = least_lead; ///< Follows the path: a stalled output holds this much.
    std::size_t reading_ = 0;
    std::uint64_t sent_ = 0;
    std::uint64_t written_ = 0;
    std::optional<Digest> digest_; ///< Set once the input has ended.
    Worker worker_;
};

} // namespace

Receipt send(const Options& options) {
    const auto input = std::make_shared<Input>(options.path);
    Config config{.max_rate = options.rate};
    config.window_pkts = options.window.value_or(config.window_pkts);
    Link link(options, config);
    return play<Sender>(link, input);
}

} // namespace taut::tools::file
