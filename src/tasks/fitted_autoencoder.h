#pragma once

#include "models/autoencoder/variational_autoencoder.h"
#include "tasks/training_rows.h"

namespace askance {

template <class T>
struct TypedAutoencoder {
  Scaling<T> scaling;
  std::unique_ptr<VariationalAutoencoder<T>> model;
};

// What a public `Autoencoder` holds.
struct FittedAutoencoder : Fitted {
  std::string kind() const override;
  void serialize_options(const Node& node) override { askance::serialize(node, options); }
  void serialize(const Node& node, ThreadPool& pool) override;

  template <class T>
  void build(TypedAutoencoder<T>& t) const {
    t.model =
        std::make_unique<VariationalAutoencoder<T>>(family, options, map, t.scaling, numerics);
  }

  // Calls task(model, cells, scaled features, first) on each tile.
  template <class Task>
  void for_features(const Table& table, const Runtime& runtime, const Task& task) const {
    typed.use([&](const auto& t) {
      for_tiles(*this, table, runtime, [&](In<double> cells, Index first) {
        task(*t.model, cells, scaled_features(map, t.scaling, cells), first);
      });
    });
  }

  // Each row's evidence lower bound, as a mean over `draws`: of the scaled row, or in its units.
  std::vector<double> bounds(const MatchedTable& table, Index draws, bool in_units,
                             ThreadPool& pool) const;
  Index width() const { return std::ssize(map.schema().columns()); }

  AutoencoderKind family = AutoencoderKind::kGpVae;
  AutoencoderOptions options;
  AutoencoderNumerics numerics;
  TrainingSummary training;
  EitherPrecision<TypedAutoencoder> typed;
};

inline const FittedAutoencoder& as_autoencoder(const Fitted& fitted) {
  return static_cast<const FittedAutoencoder&>(fitted);
}

Model fit_autoencoder(AutoencoderKind family, const Table& rows, const AutoencoderOptions& options,
                      const Runtime& runtime);

}  // namespace askance
