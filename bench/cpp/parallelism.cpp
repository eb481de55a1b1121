// How many cores each job can use, from its work and its span (Cilkview; He, Leiserson and
// Leiserson, 2010). This program brings its own ThreadPool, which runs every task on one thread and
// times the longest chain of tasks that wait for each other. Give part of a job's name to run only
// those jobs.
#include <cmath>
#include <cstdio>

#include "askance/askance.h"
#include "compute/arithmetic.h"
#include "compute/scratch.h"
#include "compute/thread_pool.h"
#include "timing.h"

namespace askance {
namespace {

// The time so far that unlimited cores would have saved.
double saved = 0;

}  // namespace

class ThreadPool::Helpers {};
ThreadPool::ThreadPool(Runtime runtime) : runtime_(std::move(runtime)) {}
ThreadPool::~ThreadPool() = default;

// NOLINTNEXTLINE(readability-convert-member-functions-to-static)
void ThreadPool::run(Index count, const void* task, Call call) {
  const double saved_before = saved;
  double work = 0;
  double span = 0;
  for (Index i = 0; i < count; ++i) {
    const ScratchScope scope;
    saved = 0;
    const double own = bench::seconds([&] { call(task, i); });
    work += own;
    span = std::max(span, own - saved);
  }
  saved = saved_before + work - span;
}

namespace bench {
namespace {

struct Data {
  Data(Index rows, Index columns) : values(Matrix<double>::packed(rows, columns)) {
    fill_normal<double>(values, Random(0));
    for (Index i = 0; i < rows; ++i)
      target.push_back(std::sin(2 * values[i][0]) + values[i][1] * values[i][2] +
                       0.2 * Random(1).fork(i).normal());
  }
  Table table() const { return Table::from_rows(values.data, values.rows, values.cols); }

  Matrix<double> values;
  std::vector<double> target;
};

void regressor(Index rows) {
  const Data data(rows, 12);
  Regressor::fit(data.table(), data.target);
}

void detector(Index rows) { Detector::fit(Data(rows, 30).table()); }

void deep_gp(Index batch) {
  const Data data(10'000, 8);
  DeepGPOptions options;
  options.layers = "LV-GP-GP-GP";
  options.schedule = DeepGPSchedule::kPublished;
  options.batch_size = batch;
  options.n_steps = 200'000 / batch;
  DeepGP::fit(data.table(), data.target, options);
}

void gpvae(Index columns) {
  AutoencoderOptions options;
  options.latent_dim = columns > 100 ? 16 : 4;
  options.hidden.assign(2, columns > 100 ? 256 : 64);
  options.n_steps = columns > 100 ? 500 : 3000;
  GPVAE::fit(Data(2048, columns).table(), options);
}

// A greedy scheduler needs between max(work / p, span) and (work - span) / p + span (Brent, 1974).
void report(const char* name, void (*job)(Index), Index size) {
  saved = 0;
  const double work = seconds([&] { job(size); });
  const double span = work - saved;
  std::printf("| %s | %.3g s | %.1f%% |", name, work, 100 * span / work);
  for (const double cores : {16, 64}) {
    std::printf(" %.1fx to %.1fx |", work / ((work - span) / cores + span),
                std::min(cores, work / span));
  }
  std::printf("\n");
}

}  // namespace
}  // namespace bench
}  // namespace askance

int main(int count, char** arguments) {
  using namespace askance::bench;
  const auto job = [&](const char* name, void (*run)(askance::Index), askance::Index size) {
    if (count < 2 || std::string_view(name).find(arguments[1]) != std::string_view::npos)
      report(name, run, size);
  };
  std::printf(
      "| Job | On one core | Serial share | On 16 cores | On 64 |\n|---|---|---|---|---|\n");
  job("Regressor fit, 1,000 x 12", regressor, 1000);
  job("Regressor fit, 8,000 x 12", regressor, 8000);
  job("Regressor fit, 100,000 x 12", regressor, 100'000);
  job("Detector fit, 25,000 x 30", detector, 25'000);
  job("LV-GP-GP-GP fit, batch 512", deep_gp, 512);
  job("LV-GP-GP-GP fit, batch 4,096", deep_gp, 4096);
  job("GPVAE fit, 32 columns", gpvae, 32);
  job("GPVAE fit, 784 columns", gpvae, 784);
}
