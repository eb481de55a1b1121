#include "compute/thread_pool.h"

#include <gtest/gtest.h>

#include <latch>

#include "askance/errors.h"
#include "compute/scratch.h"

namespace askance {
namespace {

class Threads : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(ThreadPool, Threads, testing::Values(1, 2, 5));

TEST_P(Threads, RunEachNestedTaskOnce) {
  ThreadPool pool({.threads = GetParam()});
  for (Index count = 0; count < 40; ++count) {
    std::vector<int> runs(count);
    pool.for_ranges(count, 3, [&](Index first, Index size) {
      pool.for_each(size, [&](Index i) { ++runs[first + i]; });
    });
    EXPECT_EQ(runs, std::vector<int>(count, 1));
  }
}

// The six inner tasks wait for each other, so this ends only if each has a thread.
TEST(ThreadPool, GivesNestedTasksToIdleThreads) {
  ThreadPool pool({.threads = 6});
  std::latch all_started(6);
  std::atomic<int> ended = 0;
  pool.for_each(2, [&](Index) {
    pool.for_each(3, [&](Index) {
      all_started.arrive_and_wait();
      ++ended;
    });
  });
  EXPECT_EQ(ended, 6);
}

TEST_P(Threads, PassOnAnExceptionAndWorkAfterIt) {
  ThreadPool pool({.threads = GetParam()});
  const auto fail_once = [](Index i) {
    if (i == 17) throw InputError("no");
  };
  EXPECT_THROW(pool.for_each(50, fail_once), InputError);
  EXPECT_THROW(pool.for_each(3, [&](Index) { pool.for_each(50, fail_once); }), InputError);
  std::atomic<Index> sum = 0;
  pool.for_each(50, [&](Index i) { sum += i; });
  EXPECT_EQ(sum, 50 * 49 / 2);
}

TEST_P(Threads, ReportOnTheCallingThreadAndStopWhenTold) {
  const std::thread::id caller = std::this_thread::get_id();
  std::vector<double> reports;
  ThreadPool pool({GetParam(), [&](double share) {
                     EXPECT_EQ(std::this_thread::get_id(), caller);
                     reports.push_back(share);
                     return false;
                   }});
  pool.expect(4);
  pool.advance(1);
  const auto wait = [](Index) { std::this_thread::sleep_for(std::chrono::milliseconds(1)); };
  EXPECT_THROW(pool.for_each(20'000, wait), Cancelled);
  EXPECT_EQ(reports, std::vector{0.25});
}

TEST(ThreadPool, FlushesDenormalsOnlyWhileItLives) {
  volatile float least = std::numeric_limits<float>::min();
  const auto flushes = [&] { return least / 4 == 0; };
  ThreadPool({.threads = 3}).for_each(20, [&](Index) { EXPECT_TRUE(flushes()); });
  EXPECT_FALSE(flushes());
}

TEST(Scratch, KeepsEarlierBlocksAndReusesClosedScopes) {
  const ScratchScope scope;
  const View<float> kept = scratch_filled<float>(3, 5, 7);
  const auto take = [] {
    const ScratchScope inner;
    return scratch_zeros<double>(1, 1 << 20).data;
  };
  EXPECT_EQ(take(), take());
  trim_scratch();
  scratch_zeros<float>(3, 5);
  EXPECT_EQ(kept[2][4], 7);
}

TEST(InstructionSets, RefuseAnUnknownName) { EXPECT_THROW(use_instruction_set("z80"), InputError); }

}  // namespace
}  // namespace askance
