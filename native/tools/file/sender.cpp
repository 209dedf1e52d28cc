#include "file/input.h"
#include "file/transfer.h"
#include "file/worker.h"

namespace taut::tools::file {
namespace {

constexpr std::size_t chunk_size = std::size_t{64} << 10;

/// Enough that the worker has something to do while the loop is busy.
constexpr std::size_t reads_ahead = 16;

class Sender final : public Role {
public:
    Sender(Link& link, std::shared_ptr<Input> input, std::uint64_t lead)
        : link_(link), input_(std::move(input)), offer_{lead, input_->size()},
          worker_(link.loop()) {}

    void handle(const Note& note) override {
        if (!link_.begun()) {
            await_acceptance(note);
        } else if (const auto* written = std::get_if<Written>(&note)) {
            written_ = std::min(written->total, sent_);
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
               sent_after_reading - written_ <= offer_.lead;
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
            sent_ += chunk.size();
            link_.send(Data{chunk});
            read_more();
        } else if (!digest_) {
            digest_ = input_->digest(); // Reads past the end leave the hash alone.
            link_.send(End{*digest_});
        }
    }

    Link& link_;
    std::shared_ptr<Input> input_;
    Offer offer_;
    std::size_t reading_ = 0;
    std::uint64_t sent_ = 0;
    std::uint64_t written_ = 0;
    std::optional<Digest> digest_; ///< Set once the input has ended.
    Worker worker_;
};

} // namespace

Receipt send(const Options& options) {
    const auto input = std::make_shared<Input>(options.path);
    const Config config{.window_pkts = options.window, .max_rate = options.rate};
    // The stream must keep flowing for the several round trips that a twice-lost packet takes.
    constexpr std::uint64_t windows_ahead = 6;
    const std::uint64_t lead =
        2 * reads_ahead * chunk_size + windows_ahead * config.window_pkts * config.max_datagram;
    Link link(options, config);
    return play<Sender>(link, input, lead);
}

} // namespace taut::tools::file
