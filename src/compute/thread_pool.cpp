#include "compute/thread_pool.h"

#include <exception>
#include <mutex>
#include <unsupported/Eigen/CXX11/ThreadPool>
#include <utility>

#include "askance/errors.h"
#include "compute/cores.h"
#include "compute/scratch.h"

namespace askance {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto kReportInterval = std::chrono::milliseconds(50);
// The phases of a step last tens of microseconds, which is less than waking a thread takes.
constexpr auto kSpinTime = std::chrono::microseconds(500);
constexpr int kMaxThreads = 1024;

// It is held for nanoseconds, and a thread that slept on a mutex would miss the whole phase.
class SpinLock {
 public:
  void lock() {
    while (held_.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_ = false;
};

}  // namespace

// Eigen's pool, with workers that linger between phases. Tasks are claimed one at a time, so a
// caller never waits for a worker that the system has not scheduled. A task may share work of its
// own, which goes to the threads that have none.
class ThreadPool::Helpers {
 public:
  explicit Helpers(int count) : pool_(count, false) {}
  ~Helpers() { closing_ = true; }
  Helpers(const Helpers&) = delete;
  Helpers& operator=(const Helpers&) = delete;

  void share(ThreadPool& pool, Index count, const void* task, Call call) {
    Job job{task, call, count, running_job};
    open(job);
    for (Index i = 0; i >= 0; i = claim(job)) {
      job.run(i);
      pool.poll();
    }
    close(job);
    auto spin_until = Clock::now() + 4 * kSpinTime;
    while (job.finished < count) {
      pool.poll();
      if (help(&job)) {
        spin_until = Clock::now() + 4 * kSpinTime;
      } else if (Clock::now() < spin_until) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(kSpinTime / 4);
      }
    }
    if (job.failure) std::rethrow_exception(job.failure);
  }

 private:
  // It lives on its caller's stack, until its last task has finished.
  struct Job {
    void run(Index i) {
      const Job* outer = std::exchange(running_job, this);
      try {
        if (!failed) call(task, i);
      } catch (...) {
        if (!failed.exchange(true)) failure = std::current_exception();
      }
      running_job = outer;
      ++finished;
    }

    bool is_within(const Job* ancestor) const {
      return parent == ancestor || (parent != nullptr && parent->is_within(ancestor));
    }

    const void* task;
    Call call;
    Index count;
    const Job* parent;
    Job* next = nullptr;
    std::atomic<Index> claimed = 1;  // the first task is the caller's
    std::atomic<Index> finished = 0;
    std::atomic<bool> failed = false;
    std::exception_ptr failure = nullptr;
  };

  // The link that points to `job`, in the list of open jobs, oldest first.
  Job*& link_to(const Job* job) {
    Job** link = &first_;
    while (*link != job) link = &(*link)->next;
    return *link;
  }

  void open(Job& job) {
    {
      const std::lock_guard lock(mutex_);
      link_to(nullptr) = &job;
    }
    unclaimed_ += job.count - 1;
    wake();
  }

  void wake() {
    while (idle_ < unclaimed_ && lingering_ < pool_.NumThreads()) {
      ++lingering_;
      ++idle_;
      pool_.Schedule([this] { linger(); });
    }
  }

  Index claim(Job& job) {
    const Index i = job.claimed++;
    if (i >= job.count) return -1;
    --unclaimed_;
    return i;
  }

  void close(Job& job) {
    const std::lock_guard lock(mutex_);
    link_to(&job) = job.next;
  }

  // Runs one task of the oldest job that has any left, since its tasks are the longest. A thread
  // that waits for a job takes only what that job has started, so it is free when the job ends.
  bool help(const Job* awaited) {
    if (unclaimed_ <= 0) return false;
    std::unique_lock lock(mutex_);
    for (Job* job = first_; job != nullptr; job = job->next) {
      const Index i = awaited == nullptr || job->is_within(awaited) ? claim(*job) : -1;
      if (i < 0) continue;
      lock.unlock();
      idle_ -= awaited == nullptr ? 1 : 0;
      wake();
      job->run(i);
      idle_ += awaited == nullptr ? 1 : 0;
      return true;
    }
    return false;
  }

  void linger() {
    const FlushDenormals flush;
    auto until = Clock::now() + kSpinTime;
    while (!closing_) {
      if (help(nullptr)) {
        until = Clock::now() + kSpinTime;
      } else if (Clock::now() > until) {
        break;
      } else {
        std::this_thread::yield();
      }
    }
    --idle_;
    --lingering_;
    wake();  // a job may have counted on this thread just now
  }

  static inline thread_local const Job* running_job = nullptr;

  SpinLock mutex_;
  Job* first_ = nullptr;
  std::atomic<Index> unclaimed_ = 0;
  std::atomic<bool> closing_ = false;
  std::atomic<Index> lingering_ = 0;
  std::atomic<Index> idle_ = 0;
  Eigen::ThreadPool pool_;  // last, so that its threads end first
};

ThreadPool::ThreadPool(Runtime runtime)
    : runtime_(std::move(runtime)), next_report_(Clock::now() + kReportInterval) {}

ThreadPool::~ThreadPool() { trim_scratch(); }

void ThreadPool::poll() {
  if (!runtime_.progress || cancelled_ || std::this_thread::get_id() != owner_) return;
  if (Clock::now() < next_report_) return;
  const double share = expected_ > 0 ? static_cast<double>(done_) / expected_ : 0;
  cancelled_ = !runtime_.progress(std::min(share, 1.0));
  next_report_ = Clock::now() + kReportInterval;
}

void ThreadPool::run(Index count, const void* task, Call call) {
  const auto guarded = [&](Index i) {
    poll();
    if (cancelled_) throw Cancelled();
    const ScratchScope scope;
    call(task, i);
  };
  if (count > 1 && runtime_.threads < 1) runtime_.threads = usable_cores();
  if (count <= 1 || runtime_.threads == 1) {
    for (Index i = 0; i < count; ++i) guarded(i);
    return;
  }
  if (!helpers_) helpers_ = std::make_unique<Helpers>(std::min(runtime_.threads, kMaxThreads) - 1);
  helpers_->share(*this, count, &guarded, [](const void* erased, Index i) {
    (*static_cast<decltype(&guarded)>(erased))(i);
  });
}

}  // namespace askance
