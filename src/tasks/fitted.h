#pragma once

#include "askance/model.h"
#include "store/archive.h"
#include "table/feature_map.h"

namespace askance {

// What a public `Model` holds. It is built once, by a fit or by `serialize`, and then only read.
struct Fitted {
  Fitted() = default;
  Fitted(const Fitted&) = delete;  // its parts refer to one another
  Fitted& operator=(const Fitted&) = delete;
  virtual ~Fitted() = default;

  virtual std::string kind() const = 0;
  virtual void serialize_options(const Node& node) = 0;
  // Runs after the options and the feature map are in place.
  virtual void serialize(const Node& node, ThreadPool& pool) = 0;
  // The training rows that it holds whole, beside any in `map`. A row may count more than once.
  virtual Index stored_rows() const { return 0; }

  FeatureMap map;
};

// Empty models to load into.
std::shared_ptr<Fitted> blank_autoencoder(const std::string& kind);
std::shared_ptr<Fitted> blank_classifier();
std::shared_ptr<Fitted> blank_conditional_vae();
std::shared_ptr<Fitted> blank_deep_gp();
std::shared_ptr<Fitted> blank_detector();
std::shared_ptr<Fitted> blank_deviation_network();
std::shared_ptr<Fitted> blank_regressor();

template <class Kind>
void require_kind(const Fitted& fitted, const char* wanted) {
  require(dynamic_cast<const Kind*>(&fitted) != nullptr, "the model is a ", fitted.kind(), ", not ",
          wanted);
}

// Calls task(cells, first) on each tile of a table, where cells is (used columns, rows of the
// tile).
template <class Task>
void for_tiles(const MatchedTable& table, ThreadPool& pool, const Task& task,
               Index tile = kTileRows) {
  pool.for_ranges(table.rows(), tile, [&](Index first, Index count) {
    task(table.cells(first, count), first);
    pool.advance(static_cast<double>(count));
  });
}

// The same, as a whole call into the library.
template <class Task>
void for_tiles(const Fitted& fitted, const Table& table, const Runtime& runtime, const Task& task,
               Index tile = kTileRows) {
  ThreadPool pool(runtime);
  pool.expect(static_cast<double>(table.rows()));
  for_tiles(MatchedTable(fitted.map.schema(), table), pool, task, tile);
}

// Writes a tile (values, rows) into consecutive rows of a result.
template <class T>
void put_rows(Array& out, Index first, View<T> tile) {
  for (Index i = 0; i < tile.cols; ++i) {
    for (Index r = 0; r < tile.rows; ++r) out[first + i][r] = tile[r][i];
  }
}

// Refuses a result that no memory could hold.
Array checked_array(Index rows, Index copies, Index cols);

// The features of at most `most` random rows, in random order, and fewer if the table is very wide.
Matrix<float> sample_features(const FeatureMap& map, const Table& table, Index most, Random random,
                              ThreadPool& pool);

}  // namespace askance
