#include "taut/recorder.h"

#include <stdexcept>
#include <utility>

#include "services/reports/recorder_lines.h"

namespace taut {
namespace {

constexpr std::size_t shortest_recording = std::size_t{64} << 10;

/// As much as the page opens.
constexpr std::size_t longest_recording = std::size_t{64} << 20;

/// For the first line, with a name of nothing but escapes, and the last.
constexpr std::size_t recording_frame = 2048;

} // namespace

class Recorder::Impl {
public:
    Impl(Node& node, const RecorderConfig& config)
        : node_(node), started_(config.started), transcriber_(node),
          tape_(config.max_bytes - recording_frame) {
        node.observe([this](const Event& event) { record(event); });
        node.observe_membership([this](const MembershipEvent& event) { record(event); });
    }

    std::string text() const { return kept() + (end_.empty() ? end_line() : end_); }

    RecordingUpdate take_update() {
        const std::string_view news = tape_.take_news();
        const bool owed_end = !end_.empty() && !std::exchange(end_taken_, true);
        const bool replaces = std::exchange(start_changed_, false);
        RecordingUpdate update{replaces, replaces ? kept() : std::string(news)};
        if (owed_end) {
            update.text += end_;
        }
        return update;
    }

    void stop() {
        if (end_.empty()) {
            node_.observe({});
            node_.observe_membership({});
            end_ = end_line();
        }
    }

private:
    template <typename AnyEvent>
    void record(const AnyEvent& event) {
        if (const std::optional<detail::RecordedLine> line = transcriber_.line_of(event)) {
            start_changed_ |= tape_.add(event.time, line->json.line(), line->keep);
        }
    }

    std::string kept() const {
        std::string lines = first_line();
        tape_.copy_to(lines);
        return lines;
    }

    std::string first_line() const {
        detail::JsonLine json;
        json.text("format", "taut-recording").number("version", 1);
        json.text("node", node_.self().name).text("address", node_.self().endpoint.to_string());
        if (started_) {
            json.milliseconds("startedUnixMs", started_->time_since_epoch());
        }
        if (tape_.omitted() > 0) {
            json.number("omitted", tape_.omitted())
                .flag("verdictsOmitted", tape_.omitted_long() > 0)
                .milliseconds("wholeAfterMs", tape_.whole_after() - transcriber_.start());
        }
        return json.line();
    }

    std::string end_line() const {
        return transcriber_.begin(node_.transport().now(), "end").line();
    }

    Node& node_;
    std::optional<std::chrono::system_clock::time_point> started_;
    detail::Transcriber transcriber_;
    detail::Tape tape_;
    bool start_changed_ = true; ///< Since the last update.
    std::string end_;           ///< Empty until it is stopped.
    bool end_taken_ = false;
};

Recorder::Recorder(Node& node, const RecorderConfig& config) {
    if (config.max_bytes < shortest_recording || config.max_bytes > longest_recording) {
        throw std::invalid_argument("RecorderConfig::max_bytes must be 64 KiB to 64 MiB");
    }
    impl_ = std::make_unique<Impl>(node, config);
}

Recorder::~Recorder() {
    impl_->stop();
}

std::string Recorder::text() const {
    return impl_->text();
}

RecordingUpdate Recorder::take_update() {
    return impl_->take_update();
}

void Recorder::stop() {
    impl_->stop();
}

} // namespace taut
