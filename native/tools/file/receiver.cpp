#include "file/output.h"
#include "file/transfer.h"
#include "file/worker.h"

namespace taut::tools::file {
namespace {

/// While the worker is behind, small messages join into blocks of about this size.
constexpr std::size_t block_size = std::size_t{64} << 10;
constexpr std::size_t writes_ahead = 16;

/// `Written` is sent at least this often, since the sender may use only a little of its lead.
constexpr std::uint64_t bytes_per_report = std::uint64_t{512} << 10;

/// The sender keeps within its lead, so a slow output needs no pause of the session, which would
/// also hold back the sender's `Failed`.
class Receiver final : public Role {
public:
    Receiver(Link& link, Output& output) : link_(link), output_(output), worker_(link.loop()) {}

    void handle(const Note& note) override {
        if (!link_.begun()) {
            await_offer(note);
        } else if (const auto* data = std::get_if<Data>(&note); data != nullptr && !expected_) {
            store(data->bytes);
        } else if (const auto* end = std::get_if<End>(&note); end != nullptr && !expected_) {
            expected_ = end->digest;
            write_more();
        }
    }

    void tick() override {
        if (written_ > reported_ && !link_.has_backlog()) {
            report();
        }
    }

    Progress progress() const override {
        return {"receiving", Progress::Unit::Bytes, written_, offer_.size};
    }

    Digest digest() const { return *expected_; }

private:
    void await_offer(const Note& note) {
        const auto* const offer = std::get_if<Offer>(&note);
        if (offer == nullptr) {
            return;
        }
        if (offer->lead > max_lead) {
            throw std::runtime_error("the sender's window is larger than recv_file allows");
        }
        output_.check_prospects(offer->size.value_or(0));
        offer_ = *offer;
        link_.begin();
        link_.send(Accept{});
    }

    void store(ByteSpan bytes) {
        received_ += bytes.size();
        if (received_ - reported_ > offer_.lead) {
            throw std::runtime_error("the sender ran further ahead than it had offered");
        }
        if (blocks_.empty() || blocks_.back().size() + bytes.size() > block_size) {
            blocks_.emplace_back();
        }
        blocks_.back().insert(blocks_.back().end(), bytes.begin(), bytes.end());
        write_more();
    }

    void write_more() {
        for (; !blocks_.empty() && writing_ < writes_ahead; ++writing_) {
            const std::size_t size = blocks_.front().size();
            worker_.submit([writer = output_.writer(),
                            block = std::move(blocks_.front())] { writer->write(block); },
                           [this, size] { count_written(size); });
            blocks_.pop_front();
        }
        if (expected_ && writing_ == 0) {
            verify_and_commit();
        }
    }

    void count_written(std::size_t size) {
        --writing_;
        written_ += size;
        if (written_ - reported_ >= bytes_per_report) {
            report();
        }
        write_more();
    }

    void report() {
        reported_ = written_;
        link_.send(Written{written_});
    }

    void verify_and_commit() {
        if (const Digest actual = output_.writer()->digest(); actual != *expected_) {
            throw std::runtime_error("the file was damaged on the way: SHA-256 " +
                                     to_hex(*expected_) + " was sent, and " + to_hex(actual) +
                                     " arrived");
        }
        worker_.submit([writer = output_.writer()] { writer->sync(); },
                       [this] {
                           output_.commit();
                           link_.send(Done{});
                           link_.finish();
                       });
    }

    Link& link_;
    Output& output_;
    Offer offer_;
    std::deque<Bytes> blocks_; ///< Not yet given to the worker.
    std::size_t writing_ = 0;
    std::uint64_t received_ = 0;
    std::uint64_t written_ = 0;
    std::uint64_t reported_ = 0;
    std::optional<Digest> expected_; ///< Set once `End` has come.
    Worker worker_;
};

} // namespace

Receipt receive(const Options& options) {
    Output output(options.path);
    // Buffers are filled on demand, so the sender's window alone decides what is used.
    Link link(options, {.receive_buffer = max_lead});
    return play<Receiver>(link, output);
}

} // namespace taut::tools::file
