#pragma once

#include "descriptor.h"

namespace taut::detail {

/// A descriptor that is readable from `ring` until `clear`.
class Doorbell {
public:
    Doorbell();

    /// Safe from any thread and in a signal handler.
    void ring() const;
    void clear() const;

    int fd() const { return descriptor_.get(); }

private:
    Descriptor descriptor_;
    Descriptor write_end_; ///< Where it is a pipe.
};

} // namespace taut::detail
