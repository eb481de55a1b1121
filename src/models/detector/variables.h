#pragma once

#include "table/normalising_scale.h"
#include "table/schema.h"
#include "trees/column_forest.h"

namespace askance {

// An unreadable cell, among the floats of variables.
inline constexpr float kUnreadableValue = std::bit_cast<float>(uint32_t{0x7fc2'0000});

// One thing that the views know about a row. It is NaN where its cell is missing.
struct Variable {
  enum class Kind {
    kNumber,    // on the column's own best scale
    kLevel,     // a category's level; an unseen one is `levels`
    kChange,    // 1 if a column that was constant has another value
    kTime,      // on a scale, where a later time counts as the latest until `grace` has passed
    kPhase,     // the place in a period, from 0 to 1
    kCalendar,  // the same as a level: the hour or the weekday
    kInterval,  // the time since that of the column `other`, on its own best scale
    kMissing,   // 1 if the cell is missing
  };

  Kind kind = Kind::kNumber;
  Index column = 0;  // among the used ones
  Index levels = 0;  // if its values are levels
  // Otherwise it is only context for the others, and strange only if it is far out of range.
  bool judged = true;
  bool in_encoder = true;
  NormalisingScale scale;
  double constant = 0;
  double latest = 0;
  double grace = 0;
  double period = 0;
  Index other = 0;

  // `cells` is (used columns, n).
  void compute(View<float> out, In<double> cells) const;
  // The cell that `value` stands for in row i.
  double restore(double value, In<double> cells, Index i) const;
  void serialize(const Node& node, Index columns);
};

// The variables of a table, column by column. A column's first holds its cell itself.
class Variables {
 public:
  Variables() = default;
  // `cells` is a sample in random order. `ordering` is the column that orders the rows, or -1.
  // `trimmed_share` is as NormalisingScale takes it.
  Variables(const Schema& schema, In<double> cells, Index ordering, double trimmed_share,
            ThreadPool& pool);

  Index size() const { return std::ssize(all_); }
  Index columns() const { return all_.back().column + 1; }
  const Variable& operator[](Index v) const { return all_[v]; }
  bool is_first(Index v) const { return v == 0 || all_[v - 1].column != all_[v].column; }
  const Variable& first_of(Index column) const;
  std::vector<ColumnRole> roles() const;

  // Fills `out`, (variables, n).
  void compute(View<float> out, In<double> cells) const;
  // Among the training rows, makes a level that only one group has an unseen one, as it would be
  // for any other group.
  void hide_lone_levels(View<float> values, const Schema& schema,
                        std::span<const uint64_t> groups) const;

  void serialize(const Node& node, const Schema& schema);

 private:
  std::vector<Variable> all_;
};

}  // namespace askance
