#pragma once

#include "askance/limits.h"
#include "store/archive.h"

namespace askance {

// What an autoencoder's answers depend on, beside its options and parameters. It is saved with
// them, so a model never follows a later default.
struct AutoencoderNumerics {
  // Of the GP encoder, whose inducing points may coincide. Both are shares of the amplitude.
  double jitter = 1e-4;
  double latent_variance_floor = 1e-6;
  // Of a network encoder, so that log q(z | x) stays finite.
  double min_network_deviation = 1e-5;
  // Of the decoder. Without it a constant column has unbounded density.
  double column_variance_floor = 1e-2;
  // Bounds the decoder's size. Rarer levels share the last class with unseen ones.
  Index max_classes = 256;
  // Of `log_likelihood`: q(z | x), one as wide as the prior, and two between them.
  Index proposals = 4;

  void serialize(const Node& node) {
    node.bounded("jitter", jitter, 0, 1);
    node.bounded("latent_variance_floor", latent_variance_floor, 0, 1);
    node.bounded("min_network_deviation", min_network_deviation, 0, 1);
    node.bounded("column_variance_floor", column_variance_floor, 0, 1);
    node.bounded("max_classes", max_classes, 2, limits::kCategoryLevels);
    node.bounded("proposals", proposals, 2, limits::kImportanceSamples);
  }
};

}  // namespace askance
