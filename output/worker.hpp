// A thread that does jobs in order. Its first failure ends all work: no job may rely on one that did not happen.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace simrun {

inline constexpr const char* kNoThread = "cannot start a thread: not enough host memory, or too many processes";

class Worker {
 public:
  // `capacity` counts the job under way.
  explicit Worker(std::size_t capacity);
  // Does the jobs that are left.
  ~Worker();

  // Each of these throws what a job has thrown.
  void submit(std::function<void()> job);
  void wait_until_idle();
  void check();

 private:
  std::unique_lock<std::mutex> wait_for_fewer_than(std::size_t jobs);
  void work();

  std::size_t capacity_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> jobs_;
  std::exception_ptr failure_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace simrun
