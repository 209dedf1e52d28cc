#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <deque>
#include <set>

#include "secure/envelope.h"
#include "support.h"
#include "taut/session.h"

namespace taut::test {
namespace {

using secure::overhead;
using Texts = std::vector<std::string>;

const Endpoint somewhere{1, 1};

/// Receives what was sent to it. Its clock and its random numbers never change.
class Loop final : public UdpTransport {
public:
    std::size_t send(std::span<const Datagram> batch) override {
        offered.assign(batch.begin(), batch.end());
        const std::size_t taken = std::min(batch.size(), room);
        room -= taken;
        for (const Datagram& datagram : batch.first(taken)) {
            queue.push_back(text_of(datagram.bytes));
        }
        return taken;
    }

    std::size_t recv(std::span<Datagram> batch) override {
        lent_.clear();
        while (lent_.size() < batch.size() && !queue.empty()) {
            lent_.push_back(queue.front());
            queue.pop_front();
            batch[lent_.size() - 1] = {somewhere, bytes_of(lent_.back())};
        }
        return lent_.size();
    }

    Time now() const override { return {}; }
    std::uint64_t random() override { return 4; }
    std::size_t max_datagram() const override { return longest; }
    Endpoint local_endpoint() const override { return somewhere; }

    std::deque<std::string> queue;
    std::vector<Datagram> offered; ///< By the last `send`.
    std::size_t room = SIZE_MAX;
    std::size_t longest = 65'507;

private:
    std::deque<std::string> lent_;
};

std::size_t send_texts(UdpTransport& transport, std::span<const std::string> texts) {
    std::vector<Datagram> batch;
    for (const std::string& text : texts) {
        batch.push_back({somewhere, bytes_of(text)});
    }
    return transport.send(batch);
}

Texts receive_texts(UdpTransport& transport) {
    Texts texts;
    std::array<Datagram, 7> batch;
    while (const std::size_t count = transport.recv(batch)) {
        for (const Datagram& datagram : std::span(batch).first(count)) {
            texts.push_back(text_of(datagram.bytes));
        }
    }
    return texts;
}

Texts numbered_texts(std::size_t count) {
    Texts texts;
    for (std::size_t i = 0; i < count; ++i) {
        texts.push_back(std::to_string(i) + std::string(i % 50, '.'));
    }
    return texts;
}

std::string nonce_in(const std::string& sealed) {
    return sealed.substr(5, 24);
}

class Sealing : public testing::Test {
protected:
    const Key key = counting_key(0);
    const Key other = counting_key(1);
    Loop loop;
    SecureTransport sealed{loop, {key}};
};

TEST_F(Sealing, EverySizeComesBack) {
    Texts texts;
    for (std::size_t size = 0; size <= sealed.max_datagram(); ++size) {
        texts.emplace_back(size, static_cast<char>(size));
    }
    ASSERT_EQ(send_texts(sealed, texts), texts.size());
    EXPECT_EQ(loop.queue.back().size(), 1200U);
    EXPECT_EQ(receive_texts(sealed), texts);
    EXPECT_EQ(sealed.stats().sealed, texts.size());
    EXPECT_EQ(sealed.stats().opened, texts.size());
}

TEST_F(Sealing, EqualDatagramsStayEqualAndAdjacent) {
    send_texts(sealed, Texts(54, std::string(1000, 'x')));
    ASSERT_EQ(loop.offered.size(), 54U);
    for (std::size_t i = 0; i < loop.offered.size(); ++i) {
        EXPECT_EQ(loop.offered[i].bytes.size(), 1045U);
        EXPECT_EQ(loop.offered[i].bytes.data(), loop.offered[0].bytes.data() + 1045 * i);
    }
}

TEST_F(Sealing, ShortCountsLoseAndRepeatNothing) {
    const Texts texts = numbered_texts(300);
    std::size_t done = 0;
    for (const std::size_t room : {0, 1, 63, 0, 64, 65, 107}) {
        loop.room = room;
        ASSERT_EQ(send_texts(sealed, std::span(texts).subspan(done)), room);
        done += room;
    }
    EXPECT_EQ(receive_texts(sealed), texts);
    EXPECT_EQ(sealed.stats().sealed, 300U);
}

TEST_F(Sealing, AFullTransportIsRetriedWithOneDatagram) {
    loop.room = 0;
    send_texts(sealed, numbered_texts(64));
    send_texts(sealed, numbered_texts(64));
    EXPECT_EQ(loop.offered.size(), 1U);
}

TEST_F(Sealing, ATooLongDatagramHoldsUpNoOther) {
    EXPECT_EQ(send_texts(sealed, Texts{"a", std::string(1156, 'x'), "b"}), 3U);
    EXPECT_EQ(receive_texts(sealed), (Texts{"a", "b"}));
    EXPECT_EQ(sealed.stats().too_long, 1U);
}

TEST_F(Sealing, EveryFlippedBitAndEveryCutIsRefused) {
    send_texts(sealed, Texts{"attack at dawn"});
    const std::string genuine = loop.queue.front();
    loop.queue = {genuine + '\0'};
    for (std::size_t i = 0; i < genuine.size(); ++i) {
        loop.queue.push_back(genuine.substr(0, i));
        for (int bit = 0; bit < 8; ++bit) {
            loop.queue.push_back(genuine);
            loop.queue.back()[i] = static_cast<char>(genuine[i] ^ (1 << bit));
        }
    }
    const std::size_t count = loop.queue.size();
    EXPECT_EQ(receive_texts(sealed), Texts(count, ""));
    const SecureStats stats = sealed.stats();
    EXPECT_EQ(stats.opened, 0U);
    EXPECT_EQ(stats.unknown_key, 32U);
    EXPECT_EQ(stats.unknown_key + stats.unsealed + stats.invalid, count);
}

TEST_F(Sealing, ForgeriesDoNotHideWhatFollowsThem) {
    loop.queue.assign(100, std::string(200, 'x'));
    send_texts(sealed, Texts{"genuine"});
    EXPECT_EQ(receive_texts(sealed).back(), "genuine");
}

TEST_F(Sealing, AFloodCannotHoldUpAStep) {
    Session session(sealed, somewhere);
    loop.queue.assign(20'000, std::string(60, 'x'));
    session.step();
    EXPECT_GT(loop.queue.size(), 15'000U);
    while (session.next_deadline() == Time{}) {
        session.step();
    }
    EXPECT_TRUE(loop.queue.empty());
    EXPECT_EQ(session.stats().packets_foreign, 20'000U);
}

TEST_F(Sealing, TheFirstKeySealsAndAnyOpens) {
    send_texts(sealed, Texts{"by key"});
    sealed.set_keys({other, key});
    send_texts(sealed, Texts{"by other"});
    const auto both = loop.queue;
    EXPECT_EQ(receive_texts(sealed), (Texts{"by key", "by other"}));
    EXPECT_EQ(sealed.stats().opened_by_other_key, 1U);

    sealed.set_keys({other});
    loop.queue = both;
    EXPECT_EQ(receive_texts(sealed), (Texts{"", "by other"}));
    EXPECT_EQ(sealed.stats().unknown_key, 1U);
    EXPECT_EQ(sealed.stats().last_unknown_key, somewhere);
}

TEST_F(Sealing, BadKeysLeaveTheOldOnes) {
    send_texts(sealed, Texts{"still"});
    EXPECT_THROW(sealed.set_keys({}), std::invalid_argument);
    EXPECT_THROW(sealed.set_keys(std::vector(17, other)), std::invalid_argument);
    EXPECT_EQ(receive_texts(sealed), Texts{"still"});
}

TEST_F(Sealing, NothingElseMayUseTheWrappedTransport) {
    EXPECT_THROW(Session(loop, somewhere), std::logic_error);
    EXPECT_THROW(SecureTransport(loop, {key}), std::logic_error);
}

TEST_F(Sealing, AForkedChildRepeatsNoNonce) {
    send_texts(sealed, Texts{"before"});
    std::array<int, 2> ends{};
    ASSERT_EQ(pipe(ends.data()), 0);
    const pid_t child = fork();
    ASSERT_GE(child, 0);
    send_texts(sealed, Texts{"after"});
    const std::string own = nonce_in(loop.queue.back());
    if (child == 0) {
        _exit(write(ends[1], own.data(), own.size()) == 24 ? 0 : 1);
    }
    close(ends[1]);
    std::string childs(24, '\0');
    EXPECT_EQ(read(ends[0], childs.data(), childs.size()), 24);
    close(ends[0]);
    waitpid(child, nullptr, 0);
    EXPECT_NE(childs, own);
}

TEST(Nonces, DifferAcrossRestartsInAWorldThatRepeats) {
    Loop loop;
    for (int life = 0; life < 50; ++life) {
        SecureTransport sealed(loop, {counting_key(0)});
        send_texts(sealed, Texts(200, "same"));
    }
    std::set<std::string> nonces;
    for (const std::string& datagram : loop.queue) {
        nonces.insert(nonce_in(datagram));
    }
    EXPECT_EQ(nonces.size(), 10'000U);
}

TEST(SealedSize, IsTheLeastOfTheOptionAndTheTransport) {
    Loop loop;
    const std::vector keys{counting_key(0)};
    EXPECT_EQ(SecureTransport(loop, keys).max_datagram(), 1155U);
    EXPECT_EQ(SecureTransport(loop, keys, {.max_datagram = 9000}).max_datagram(), 8955U);
    EXPECT_EQ(SecureTransport(loop, keys, {.max_datagram = 237}).max_datagram(), 192U);
    EXPECT_THROW(SecureTransport(loop, keys, {.max_datagram = 236}), std::invalid_argument);
    EXPECT_THROW(SecureTransport(loop, keys, {.max_datagram = 65'508}), std::invalid_argument);
    loop.longest = 500;
    EXPECT_EQ(SecureTransport(loop, keys).max_datagram(), 500 - overhead);
    loop.longest = 236;
    EXPECT_THROW(SecureTransport(loop, keys), std::invalid_argument);
}

} // namespace
} // namespace taut::test
