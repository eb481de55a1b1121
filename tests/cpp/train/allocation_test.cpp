#include <gtest/gtest.h>

#include "fixtures/objectives.h"
#include "fixtures/tables.h"
#include "models/members/deep_kernel.h"
#include "train/trainer.h"

// The linker sends each `new` through these. Replacing the operators would displace a sanitizer's.
#if defined(ASKANCE_WRAPS_NEW)

namespace {
thread_local long allocations = 0;
}

extern "C" {
void* __real__Znwm(size_t size);
void* __real__ZnwmSt11align_val_t(size_t size, std::align_val_t alignment);

void* __wrap__Znwm(size_t size) {
  ++allocations;
  return __real__Znwm(size);
}

void* __wrap__ZnwmSt11align_val_t(size_t size, std::align_val_t alignment) {
  ++allocations;
  return __real__ZnwmSt11align_val_t(size, alignment);
}
}

namespace askance {
namespace {

using namespace fixtures;

// The steps include a snapshot.
void expect_steps_allocate_nothing(Objective<double>& objective) {
  ThreadPool pool({.threads = 1});
  const long before = allocations;
  long after_first = 0;
  long after_last = 0;
  const auto watch = [&](Index done) {
    (done == 1 ? after_first : after_last) = allocations;
    return true;
  };
  train(objective, {.steps = 55, .batch = 40, .rate = [](Index) { return 1e-3; }, .watch = watch},
        pool);
  EXPECT_GT(after_first, before);
  EXPECT_EQ(after_last, after_first);
}

TEST(AStepAllocatesNothing, InAnAutoencoder) {
  for (const auto kind : {AutoencoderKind::kGpVae, AutoencoderKind::kInfoVae}) {
    SmallAutoencoder fixture(kind, small_autoencoder(), mixed(50));
    expect_steps_allocate_nothing(*fixture.model);
  }
}

TEST(AStepAllocatesNothing, InADeepGp) {
  SmallDeepGp fixture(small_deep_gp("LV-GP-GP"), 50);
  expect_steps_allocate_nothing(fixture.stack);
}

TEST(AStepAllocatesNothing, InADeepKernelGp) {
  SmallFold<double> fold(50);
  fold.add_tokens();
  const std::vector<double> gains(kFeatures, 1);
  DeepKernelGp<double> gp({{.architecture = {.units = 8}}, fold, gains, {}});
  gp.initialise(&fold, gains, Random(1));
  expect_steps_allocate_nothing(gp);
}

}  // namespace
}  // namespace askance

#endif
