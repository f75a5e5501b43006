#include "output/worker.hpp"

#include <limits>
#include <system_error>

namespace simrun {

Worker::Worker(std::size_t capacity) : capacity_(capacity) {
  try {
    thread_ = std::thread([this] { work(); });
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), kNoThread);
  }
}

Worker::~Worker() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void Worker::submit(std::function<void()> job) {
  const auto lock = wait_for_fewer_than(capacity_);
  jobs_.push_back(std::move(job));
  changed_.notify_all();
}

void Worker::wait_until_idle() { wait_for_fewer_than(1); }

void Worker::check() { wait_for_fewer_than(std::numeric_limits<std::size_t>::max()); }

std::unique_lock<std::mutex> Worker::wait_for_fewer_than(std::size_t jobs) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return jobs_.size() < jobs; });
  if (failure_) std::rethrow_exception(failure_);
  return lock;
}

void Worker::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return closing_ || !jobs_.empty(); });
    if (jobs_.empty()) return;
    std::function<void()> job = std::move(jobs_.front());
    lock.unlock();
    std::exception_ptr failure;
    try {
      job();
    } catch (...) {
      failure = std::current_exception();
    }
    job = nullptr;
    lock.lock();
    jobs_.pop_front();
    if (failure) {
      failure_ = failure;
      jobs_.clear();
    }
    changed_.notify_all();
  }
}

}  // namespace simrun
