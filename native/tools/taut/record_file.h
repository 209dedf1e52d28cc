#pragma once

#include <fcntl.h>

#include "descriptor.h"
#include "taut/recorder.h"

namespace taut::tools {

/// `--record`: a new file, made at the start so that a bad path shows then, and filled at the end.
class RecordFile {
public:
    RecordFile(const std::string& path, Node& node)
        : failure_("cannot record to " + path),
          file_(detail::checked(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666),
                                failure_)),
          recorder_(node) {}

    void save() const {
        const std::string trace = recorder_.trace();
        for (std::string_view rest = trace; !rest.empty();) {
            rest.remove_prefix(
                detail::checked(write(file_.get(), rest.data(), rest.size()), failure_));
        }
    }

private:
    std::string failure_;
    detail::Descriptor file_;
    Recorder recorder_;
};

} // namespace taut::tools
