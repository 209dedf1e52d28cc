#include "record_file.h"

#include <fcntl.h>

#include <csignal>

namespace taut::tools {
namespace {

constexpr Duration update_interval = std::chrono::milliseconds(100);

detail::Descriptor create_new(const std::filesystem::path& path, const std::string& failure) {
    return detail::Descriptor(detail::checked(
        open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), failure));
}

} // namespace

RecordFile::RecordFile(std::filesystem::path path, EventLoop& loop, Node& node,
                       const NodePrinter& printer)
    : path_(std::move(path)),
      draft_(path_.parent_path() / (".taut-recording-" + std::to_string(node.self().life))),
      failure_("cannot record to " + path_.string()), loop_(loop),
      recorder_(node, {.started = std::chrono::system_clock::now()}),
      file_(create_new(path_, failure_)) {
    std::signal(SIGXFSZ, SIG_IGN); // A limit on the size of files must not end the node.
    try {
        append(file_, recorder_.take_update().text);
    } catch (const std::system_error&) {
        unlink(path_.c_str());
        throw;
    }
    timer_ = loop_.every(update_interval, [this, &printer] {
        has_run_ = true;
        try {
            update();
        } catch (const std::system_error& error) {
            failed_ = true;
            loop_.remove(timer_);
            printer.problem(error.what() + std::string("; trying again when the node ends"));
        }
    });
}

RecordFile::~RecordFile() {
    loop_.remove(timer_);
    if (!has_run_) {
        unlink(path_.c_str()); // The node did not start, and the file would stop the next attempt.
    }
}

void RecordFile::finish() {
    has_run_ = true;
    loop_.remove(timer_);
    recorder_.stop();
    failed_ ? replace(recorder_.text()) : update();
}

void RecordFile::update() {
    const RecordingUpdate news = recorder_.take_update();
    news.replaces ? replace(news.text) : append(file_, news.text);
}

/// The old file stays until the new one is whole.
void RecordFile::replace(std::string_view text) {
    detail::Descriptor draft = create_new(draft_, failure_);
    try {
        append(draft, text);
        detail::checked(rename(draft_.c_str(), path_.c_str()), failure_);
    } catch (const std::system_error&) {
        unlink(draft_.c_str());
        throw;
    }
    file_ = std::move(draft);
}

void RecordFile::append(const detail::Descriptor& file, std::string_view text) const {
    while (!text.empty()) {
        const ssize_t written =
            detail::checked(write(file.get(), text.data(), text.size()), failure_);
        text.remove_prefix(static_cast<std::size_t>(written));
    }
}

} // namespace taut::tools
