// Writes small models' parameters, batch, noise, bound and gradients into the given folder, for
// tests/python/test_jax_agreement.py.
#include "compute/arithmetic.h"
#include "fixtures/objectives.h"
#include "fixtures/tables.h"
#include "store/archive.h"
#include "store/file.h"
#include "train/executor.h"

namespace askance::fixtures {
namespace {

constexpr Index kRows = 40;
constexpr Index kBatch = 13;  // within one tile, whose noise is then the batch's
constexpr Random kStep(7);

void dump(Objective<double>& objective, View<double> batch, View<double> noise,
          const std::filesystem::path& path) {
  ThreadPool pool;
  Archive archive;
  const Node root = archive.writer();
  Parameters<double>& parameters = objective.parameters();
  Executor<double> executor(objective, kBatch);
  double bound = executor.evaluate(first_rows(kBatch), kStep, pool);
  Index rows = kRows;
  root.field("bound", bound);
  root.field("rows", rows);
  root.entries("batch", batch);
  root.entries("noise", noise);
  parameters.serialize(root.child("value"));
  for (const auto& entry : parameters.entries()) {
    root.child("gradient").entries(entry.name, executor.gradient()[entry.slot]);
  }
  write_file_atomically(path, archive.to_bytes());
}

void dump_gpvae(bool ard, const std::filesystem::path& path) {
  AutoencoderOptions options = small_autoencoder();
  options.ard = ard;
  SmallAutoencoder fixture(AutoencoderKind::kGpVae, options, numbers(kRows));
  const Matrix<double> noise(options.latent_dim, kBatch);
  fill_normal<double>(noise, kStep);
  dump(*fixture.model, fixture.features.left(kBatch), noise, path);
}

void dump_deep_gp(DeepGPOptions options, const std::filesystem::path& folder) {
  const ScratchScope scope;
  options.n_importance = 3;
  SmallDeepGp fixture(options, kRows);
  const std::vector<Index> picks = first_rows(kBatch);
  dump(fixture.stack, fixture.rows.gather(picks),
       fixture.stack.draw_noise({picks, 0, kBatch, kStep}), folder / options.layers);
}

void dump_all(const std::filesystem::path& folder) {
  dump_gpvae(false, folder / "GPVAE");
  dump_gpvae(true, folder / "GPVAE-ARD");
  dump_deep_gp(small_deep_gp("LV-GP-GP"), folder);

  DeepGPOptions variational = small_deep_gp("GP-LV-GP");
  variational.inference = Inference::kVariational;
  dump_deep_gp(variational, folder);

  DeepGPOptions fast = small_deep_gp("LV-LV-GP-GP");
  fast.schedule = DeepGPSchedule::kFast;
  fast.joint = false;
  dump_deep_gp(fast, folder);
}

}  // namespace
}  // namespace askance::fixtures

int main(int count, char** arguments) {
  if (count != 2) return 2;
  askance::fixtures::dump_all(arguments[1]);
}
