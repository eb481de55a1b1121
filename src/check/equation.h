#pragma once

#include "check/number_model.h"
#include "compute/thread_pool.h"

namespace askance::checking {

// A column that is worked out from others, up to rounding:
//   a sum       result = constant + sum of coefficient * term
//   a product   result = constant * product of term ^ coefficient
struct Equation {
  struct Term {
    Index column;
    double coefficient;
  };

  // Each is NaN if a cell that it needs is missing. `column` may be the result or a term.
  double solve(const Sheet& sheet, Index row, Index column) const;
  // How far the result is from its formula, in units of what rounding allows.
  double misfit(const Sheet& sheet, Index row) const;
  // The change in `column` that makes up for the result's rounding.
  double leeway(const Sheet& sheet, Index row, Index column) const;
  std::vector<Index> columns() const;
  // "total = net + tax"
  std::string text(const Profiles& profiles) const;

  Index result = 0;
  std::vector<Term> terms;
  bool is_product = false;
  double constant = 0;
  // What rounding allows: this much, and this share of the result.
  double tolerance = 0, relative_tolerance = 0;
  // Of the rows that say what is usual.
  double broken_share = 0;
};

// `order` is the rows that say what is usual, shuffled.
std::vector<Equation> find_equations(const Sheet& sample, const Profiles& profiles,
                                     const std::vector<NumberColumn>& numbers,
                                     std::span<const Index> order, ThreadPool& pool);

}  // namespace askance::checking
