#include "file/worker.h"

#include <condition_variable>
#include <deque>
#include <mutex>

namespace taut::tools::file {

class Worker::Queue : public std::enable_shared_from_this<Queue> {
public:
    struct Task {
        Job job;
        Job then;
    };

    explicit Queue(EventLoop& loop) : loop_(loop) {}

    void push(Task task) {
        {
            const std::lock_guard lock(mutex_);
            tasks_.push_back(std::move(task));
        }
        changed_.notify_one();
    }

    /// Tells whether the thread is certain to end.
    bool close() {
        const std::lock_guard lock(mutex_);
        closed_ = true;
        changed_.notify_one();
        return !in_job_;
    }

    void serve() {
        while (auto task = pop()) {
            try {
                task->job();
            } catch (...) {
                report([error = std::current_exception()] { std::rethrow_exception(error); });
                return;
            }
            report(std::move(task->then));
        }
    }

private:
    std::optional<Task> pop() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [this] { return closed_ || !tasks_.empty(); });
        if (closed_) {
            return std::nullopt;
        }
        in_job_ = true;
        Task task = std::move(tasks_.front());
        tasks_.pop_front();
        return task;
    }

    void report(Job then) {
        const std::lock_guard lock(mutex_);
        in_job_ = false;
        if (closed_) {
            return;
        }
        // Only the loop's thread writes `closed_`, so there it can be read without the lock.
        loop_.post([self = shared_from_this(), then = std::move(then)] {
            if (!self->closed_) {
                then();
            }
        });
    }

    EventLoop& loop_; ///< May be gone once `closed_` is set.
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Task> tasks_;
    bool in_job_ = false;
    bool closed_ = false;
};

Worker::Worker(EventLoop& loop)
    : queue_(std::make_shared<Queue>(loop)), thread_(&Queue::serve, queue_) {}

Worker::~Worker() {
    if (queue_->close()) {
        thread_.join();
    } else {
        thread_.detach();
    }
}

void Worker::submit(Job job, Job then) {
    queue_->push({std::move(job), std::move(then)});
}

} // namespace taut::tools::file
