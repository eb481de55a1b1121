#pragma once

#include "models/autoencoder/variational_autoencoder.h"
#include "models/deep_gp/stack.h"
#include "models/members/member.h"

// Small objectives with their rows, ready to evaluate.
namespace askance::specimens {

inline constexpr Index kFeatures = 3;

// Standard normal features, then a target that follows the first, then one more normal.
template <class T>
RowStore<T> random_rows(Index rows);
// The features of such rows, (kFeatures, rows).
Matrix<float> features_of(const RowStore<double>& rows);
std::vector<Index> first_rows(Index count);

// Adds noise to every learned entry: starting values are full of zeros and ties, which hide faults.
// A Cholesky factor stays triangular.
void shake(Parameters<double>& parameters, Random random, double deviation);

// Every row trains.
template <class T>
struct SmallFold : Fold<T> {
  explicit SmallFold(Index count) : store(random_rows<T>(count)) {
    this->rows = &store;
    this->training = first_rows(count);
  }

  RowStore<T> store;
};

struct SmallAutoencoder {
  SmallAutoencoder(AutoencoderKind kind, const AutoencoderOptions& options, const Table& table);

  Team team{{.threads = 1}};
  FeatureMap map;
  Scaling<double> scaling;
  Matrix<double> features;  // (features, rows)
  std::optional<VariationalAutoencoder<double>> model;
};

// Shaken, with a last layer that has taken a natural-gradient step, and prepared.
struct SmallDeepGp {
  SmallDeepGp(const DeepGPOptions& options, Index count);

  Team team{{.threads = 1}};
  RowStore<double> rows;
  DeepGpStack<double> stack;
};

AutoencoderOptions small_autoencoder();
// On the published schedule, with a natural rate of one.
DeepGPOptions small_deep_gp(const std::string& layers);

}  // namespace askance::specimens
