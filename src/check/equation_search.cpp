#include "check/equation.h"
#include "check/robust_regression.h"

namespace askance::checking {
namespace {

// Rows to fit on, and to confirm on.
constexpr size_t kFitRows = 240, kTestRows = 3000, kMinRows = 20;
// Of a wide table, only this many neighbouring columns of numbers are searched together.
constexpr Index kBlock = 24;
// More broken rows than this, among those where the result varies, make no rule.
constexpr double kMaxBroken = 0.25;
// Rounding must be small beside the result's spread, or any rough fit would pass.
constexpr double kMaxRounding = 0.05;
constexpr double kNarrowMiss = 3, kMaxNarrowShare = 0.25, kFewRows = 2;

// The number with the fewest digits that is within `share` of this one.
double simplest(double value, double share) {
  for (double place = std::pow(10, std::ceil(std::log10(std::abs(value)))); place > 1e-300;
       place /= 10) {
    const double rounded = place < 1 ? std::round(value / place) / std::round(1 / place)
                                     : std::round(value / place) * place;
    if (std::abs(rounded - value) <= share * std::abs(value)) return rounded;
  }
  return value;
}

// "part = total - other" is better told as "total = part + other".
Equation as_total(Equation equation) {
  const auto is_added = [](const Equation::Term& term) { return term.coefficient > 0; };
  const auto total = std::ranges::find_if(equation.terms, is_added);
  if (equation.is_product || equation.terms.size() < 2 ||
      std::ranges::count_if(equation.terms, is_added) != 1 || total->coefficient != 1)
    return equation;
  std::swap(equation.result, total->column);
  for (Equation::Term& term : equation.terms) term.coefficient = std::abs(term.coefficient);

  std::ranges::sort(equation.terms, {}, &Equation::Term::column);
  return equation;
}

struct Search {
  // Sets the constant, the tolerance and the broken share from the terms.
  void complete(Equation& equation) const;
  std::optional<Equation> equation_for(Index result, const std::vector<Index>& others,
                                       bool is_product) const;
  double broken_share(const Equation& equation) const;

  const Sheet& sample;
  const std::vector<NumberColumn>& numbers;
  std::span<const Index> rows;
};

double Search::broken_share(const Equation& equation) const {
  double tested = 0, broken = 0;
  for (const Index row : rows) {
    const double misfit = equation.misfit(sample, row);
    tested += std::isnan(misfit) ? 0 : 1;
    broken += misfit > 1 ? 1 : 0;
  }
  return tested < static_cast<double>(kMinRows + 3 * equation.terms.size()) ? 1 : broken / tested;
}

void Search::complete(Equation& equation) const {
  const NumberColumn& result = numbers[equation.result];
  equation.constant = equation.is_product ? 1 : 0;
  equation.broken_share = 1;
  std::vector<double> constants;
  for (const Index row : rows) {
    const double value = sample.columns[equation.result].numbers[row],
                 formula = equation.solve(sample, row, equation.result);
    const double constant = equation.is_product ? value / formula : value - formula;
    if (std::isfinite(constant)) constants.push_back(constant);
  }
  if (constants.empty()) return;
  const double constant = quantile_of(constants, 0.5);
  equation.constant = equation.is_product ? simplest(constant, 1e-4) : result.rounded(constant);
  // Single precision, and then the rounding of the result and of each term.
  equation.tolerance = 1e-3 * result.unit() + 1e-6 * result.centre().spread;
  equation.relative_tolerance = 1e-6;
  equation.broken_share = broken_share(equation);
  double rounding = 1;
  for (const auto& [column, coefficient] : equation.terms)
    rounding +=
        equation.is_product
            ? 0
            : std::min(std::abs(coefficient) * numbers[column].unit() / result.unit(), 1.0) * 0.75;
  // Some rows may have been rounded to whole numbers, and a product's terms to a few digits.
  const double unit = result.unit();
  for (const auto& [place, relative] :
       {std::pair(unit, 2e-4), {1, 2e-4}, {unit, 2e-3}, {unit, 2e-2}}) {
    if (rounding * place > kMaxRounding * result.centre().spread ||
        (relative > 1e-3 && !equation.is_product))
      continue;
    Equation rounded = equation;
    rounded.tolerance = rounding * place * 1.001;
    rounded.relative_tolerance = relative;
    rounded.broken_share = broken_share(rounded);
    // A few rows that miss by little are small slips.
    if (rounded.broken_share + kFewRows / static_cast<double>(rows.size()) <
        0.6 * equation.broken_share)
      equation = rounded;
  }
}

std::optional<Equation> Search::equation_for(Index result, const std::vector<Index>& others,
                                             bool is_product) const {
  const auto cells_of = [&](Index column, std::span<const Index> some) {
    std::vector<double> cells;
    for (const Index row : some)
      cells.push_back(is_product ? std::log(sample.columns[column].numbers[row])
                                 : sample.columns[column].numbers[row]);
    return cells;
  };
  std::vector<Index> fitted;
  for (const Index row : rows) {
    const double value = sample.columns[result].numbers[row];
    if (fitted.size() < kFitRows && (is_product ? value > 0 : !std::isnan(value)) &&
        value != numbers[result].standing())
      fitted.push_back(row);
  }
  if (fitted.size() < std::max(kMinRows, 3 * others.size())) return std::nullopt;
  std::vector<std::vector<double>> cells;
  for (const Index column : others) cells.push_back(cells_of(column, fitted));
  const auto coefficients = near_exact_fit(cells, cells_of(result, fitted));
  if (!coefficients) return std::nullopt;

  // People's formulas have short coefficients, so the shortest that fit are taken.
  Equation best{.broken_share = 1};
  for (const double share : {0.03, 1e-3, 1e-5}) {
    Equation equation{.result = result, .is_product = is_product};
    for (size_t k = 0; k < others.size(); ++k) {
      const double fit = (*coefficients)[k], coefficient = is_product ? std::round(fit)
                                                           : fit == 0 ? 0
                                                                      : simplest(fit, share);
      // A term that is lost in the result's last digit is an artefact of the fit.
      const double effect =
          std::abs(coefficient) * (is_product ? INFINITY : numbers[others[k]].centre().spread);
      if (coefficient != 0 && effect > numbers[result].unit() / 2)
        equation.terms.push_back({others[k], coefficient});
    }
    if (equation.terms.empty()) return std::nullopt;
    equation = as_total(equation);
    complete(equation);
    if (equation.broken_share < 0.8 * best.broken_share) best = equation;
    if (is_product) break;
  }
  if (best.terms.empty()) return std::nullopt;
  // A part that is nearly always 0, such as a toll, looks like a few wrong rows to a robust fit.
  for (const Index column : others) {
    if (is_product || std::isnan(numbers[column].standing()) ||
        std::ranges::count(best.columns(), column) > 0)
      continue;
    const Equation shorter = best;
    for (const double sign : {1, -1}) {
      Equation longer = shorter;
      longer.terms.push_back({column, sign});
      complete(longer);
      if (longer.broken_share < 0.9 * best.broken_share) best = longer;
    }
  }
  if (best.broken_share > kMaxBroken * (1 - numbers[best.result].standing_share()))
    return std::nullopt;
  // Slips are of all sizes. If many rows miss narrowly, the formula is only an approximation.
  Equation looser = best;
  looser.tolerance = std::max(kNarrowMiss * best.tolerance, 1.01 * numbers[best.result].unit());
  looser.relative_tolerance *= kNarrowMiss;
  if (best.broken_share - broken_share(looser) >
      kMaxNarrowShare * best.broken_share + kFewRows / static_cast<double>(rows.size()))
    return std::nullopt;
  return best;
}

}  // namespace

std::vector<Equation> find_equations(const Sheet& sample, const Profiles& profiles,
                                     const std::vector<NumberColumn>& numbers,
                                     std::span<const Index> order, ThreadPool& pool) {
  std::vector<Index> columns;
  for (Index c = 0; c < sample.width(); ++c) {
    if (profiles[c].format().kind == ColumnKind::kNumber && numbers[c].standing_share() < 1 &&
        numbers[c].standing_share() > 0)
      columns.push_back(c);
  }
  const Search search{sample, numbers, order.first(std::min(order.size(), kTestRows))};
  // Blocks overlap by half. Each takes the results in its second half, since a result mostly
  // follows its terms.
  const Index blocks = std::max<Index>(ceil_div(std::ssize(columns), kBlock / 2) - 1, 1);
  std::vector<std::vector<Equation>> found(blocks);
  pool.for_each(blocks, [&](Index block) {
    const Index first = block * kBlock / 2, end = std::min(first + kBlock, std::ssize(columns));
    std::vector<Index> free(columns.begin() + first, columns.begin() + end);
    for (Index k = end - 1; k >= (block == 0 ? 0 : first + kBlock / 2); --k) {
      std::vector<Index> others = free;
      std::erase(others, columns[k]);
      if (others.empty() || !numbers[columns[k]].has_shape()) continue;
      std::optional<Equation> equation = search.equation_for(columns[k], others, false);
      if (!equation) equation = search.equation_for(columns[k], others, true);
      if (!equation) continue;
      found[block].push_back(*equation);
      // The same equation must not be found again from another side.
      free = others;
    }
  });
  std::vector<Equation> all;
  for (const std::vector<Equation>& some : found) all.insert(all.end(), some.begin(), some.end());
  return all;
}

}  // namespace askance::checking
