#pragma once

#include <filesystem>
#include <memory>

#include "askance/errors.h"
#include "askance/table.h"

namespace askance {

/// A row-major table of results.
struct Array {
  Array() = default;
  Array(Index rows, Index cols)
      : rows(rows), cols(cols), values(static_cast<size_t>(rows * cols)) {}

  double* operator[](Index row) { return values.data() + row * cols; }
  const double* operator[](Index row) const { return values.data() + row * cols; }

  Index rows = 0;
  Index cols = 0;
  std::vector<double> values;
};

/// The options that every model has.
struct ModelOptions : ColumnOptions {
  /// The same rows, options and seed give the same model, on any number of threads.
  uint64_t seed = 0;
};

/// Trades time for accuracy.
enum class Effort { kFast, kDefault, kThorough };

struct Fitted;

/// A fitted model. It never changes, copies are cheap, and any number of threads may use one.
class Model {
 public:
  explicit Model(std::shared_ptr<const Fitted> fitted) : fitted_(std::move(fitted)) {}

  /// "Detector", "Regressor", "GPVAE", "DeepGP", or the name of a baseline.
  std::string kind() const;
  /// The options that it was fitted with, as JSON.
  std::string options_json() const;
  /// Every column of the training table, in order.
  std::vector<ColumnSummary> columns() const;
  Index training_rows() const;
  /// At most this many training rows can be read back from the model, or from its file.
  Index stored_rows() const;
  /// Whether the training table's columns had names.
  bool named() const;

  /// Whatever happens to the process, `path` holds either its earlier content or the whole model.
  void save(const std::filesystem::path& path) const;
  std::string to_bytes() const;

  /// The model as its own class, such as `load(path).as<Detector>()`. Throws if it is another.
  template <class Kind>
  Kind as() const {
    return Kind(*this);
  }

 protected:
  std::shared_ptr<const Fitted> fitted_;
  /// A Detector's, which can change without a new fit.
  std::optional<double> alpha_;
};

Model load(const std::filesystem::path& path);
Model from_bytes(std::string_view bytes);

}  // namespace askance
