#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <thread>

#include "askance/runtime.h"
#include "compute/instruction_set.h"
#include "compute/matrix.h"

namespace askance {

// The threads, the progress report and the cancellation of one call into the library. Threads start
// when they are first needed and end with the call, so none exists across a fork.
class ThreadPool {
 public:
  explicit ThreadPool(Runtime runtime = {});
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  // Runs task(0) ... task(count - 1), each in a scratch scope of its own, and rethrows the first
  // exception. A task may call it too, and is then helped by any threads that are idle.
  template <class Task>
  void for_each(Index count, const Task& task) {
    run(count, &task, [](const void* erased, Index i) { (*static_cast<const Task*>(erased))(i); });
  }

  // Runs task(first, size) over consecutive ranges of [0, count).
  template <class Task>
  void for_ranges(Index count, Index most, const Task& task) {
    for_each(ceil_div(count, most),
             [&](Index i) { task(i * most, std::min(most, count - i * most)); });
  }

  // Progress is the work that is done over the work that is expected, in any one unit.
  void expect(double work) { expected_ = expected_ + work; }
  void advance(double work) { done_ += static_cast<int64_t>(work); }

 private:
  using Call = void (*)(const void*, Index);
  class Helpers;

  void run(Index count, const void* task, Call call);
  void poll();

  Runtime runtime_;
  FlushDenormals flush_;
  std::unique_ptr<Helpers> helpers_;
  std::thread::id owner_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point next_report_;
  std::atomic<double> expected_ = 0;
  std::atomic<int64_t> done_ = 0;
  std::atomic<bool> cancelled_ = false;
};

// `for_each` for code that is also called without a pool.
template <class Task>
void for_each(ThreadPool* pool, Index count, const Task& task) {
  if (pool != nullptr) return pool->for_each(count, task);
  for (Index i = 0; i < count; ++i) task(i);
}

}  // namespace askance
