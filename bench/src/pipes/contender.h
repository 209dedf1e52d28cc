#pragma once

#include <variant>

#include "pipes/pipe.h"

namespace taut::bench {

struct EnetSettings {};

/// ngtcp2's example programs. They make no pipes: see `QuicDownload`.
struct QuicSettings {};

/// A transport with its settings.
struct Contender {
    std::string name;  ///< In the CSV and on the command line.
    std::string label; ///< In tables and plots.
    std::variant<TautSettings, TcpSettings, EnetSettings, QuicSettings, ZenohSettings> settings;

    PipePair make_pipes(const Host& a, const Host& b, std::size_t message_size) const;

    /// What this kernel or build lacks for it, if anything.
    std::optional<std::string> obstacle() const;
};

const std::vector<Contender>& all_contenders();
const Contender& contender_named(const std::string& name);

inline constexpr Duration longest_handshake = std::chrono::seconds(30);

/// Completes all their handshakes, with a `pause` between rounds, or throws.
void establish_all(const std::vector<Pipe*>& pipes,
                   Duration pause = std::chrono::microseconds(100));

} // namespace taut::bench
