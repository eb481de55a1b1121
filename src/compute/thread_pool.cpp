#include "compute/thread_pool.h"

#include <exception>
#include <unsupported/Eigen/CXX11/ThreadPool>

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

}  // namespace

// Eigen's pool, with workers that linger between phases. Tasks are claimed one at a time, so the
// caller never waits for a worker that the system has not scheduled.
class ThreadPool::Helpers {
 public:
  explicit Helpers(int count) : pool_(count, false) {}
  ~Helpers() { closing_ = true; }
  Helpers(const Helpers&) = delete;
  Helpers& operator=(const Helpers&) = delete;

  void share(ThreadPool& pool, Index count, const void* task, Call call) {
    job_ = {task, call, count};
    failure_ = nullptr;
    failed_ = false;
    unfinished_ = count;
    unclaimed_ = count;
    while (lingering_ < std::min<Index>(count - 1, pool_.NumThreads())) {
      ++lingering_;
      pool_.Schedule([this] { linger(); });
    }
    while (work()) pool.poll();
    const auto spin_until = Clock::now() + 4 * kSpinTime;
    while (unfinished_ > 0) {
      pool.poll();
      if (Clock::now() < spin_until) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(kSpinTime / 4);
      }
    }
    pool.sharing_ = false;
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct Job {
    const void* task = nullptr;
    Call call = nullptr;
    Index count = 0;
  };

  // A claim keeps the job from finishing, so `job_` is read only after one.
  bool work() {
    Index left = unclaimed_;
    do {
      if (left == 0) return false;
    } while (!unclaimed_.compare_exchange_weak(left, left - 1));
    try {
      if (!failed_) job_.call(job_.task, job_.count - left);
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
    --unfinished_;
    return true;
  }

  void linger() {
    const FlushDenormals flush;
    auto until = Clock::now() + kSpinTime;
    while (!closing_) {
      if (work()) {
        until = Clock::now() + kSpinTime;
      } else if (Clock::now() > until) {
        break;
      } else {
        std::this_thread::yield();
      }
    }
    --lingering_;
  }

  Job job_;
  std::exception_ptr failure_;
  std::atomic<bool> failed_ = false;
  std::atomic<bool> closing_ = false;
  std::atomic<Index> lingering_ = 0;
  std::atomic<Index> unclaimed_ = 0;
  std::atomic<Index> unfinished_ = 0;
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
  if (count <= 1 || runtime_.threads == 1 || sharing_) {
    for (Index i = 0; i < count; ++i) guarded(i);
    return;
  }
  if (!helpers_) helpers_ = std::make_unique<Helpers>(std::min(runtime_.threads, kMaxThreads) - 1);
  sharing_ = true;
  helpers_->share(*this, count, &guarded, [](const void* erased, Index i) {
    (*static_cast<decltype(&guarded)>(erased))(i);
  });
}

}  // namespace askance
