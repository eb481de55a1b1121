#include "check/equation.h"

#include "compute/require.h"

namespace askance::checking {

double Equation::solve(const Sheet& sheet, Index row, Index column) const {
  double rest = constant, own = 0;
  for (const auto& [c, coefficient] : terms) {
    const double value = sheet.columns[c].numbers[row];
    if (c == column) {
      own = coefficient;
    } else {
      rest = is_product ? rest * std::pow(value, coefficient) : rest + coefficient * value;
    }
  }
  const double whole = sheet.columns[result].numbers[row];
  const double solved = column == result ? rest
                        : is_product     ? std::pow(whole / rest, 1 / own)
                                         : (whole - rest) / own;
  return std::isfinite(solved) ? solved : NAN;
}

double Equation::misfit(const Sheet& sheet, Index row) const {
  const double formula = solve(sheet, row, result);
  return std::abs(sheet.columns[result].numbers[row] - formula) /
         (tolerance + relative_tolerance * std::abs(formula));
}

double Equation::leeway(const Sheet& sheet, Index row, Index column) const {
  const double whole =
      column == result ? solve(sheet, row, result) : sheet.columns[result].numbers[row];
  const double allowed = tolerance + relative_tolerance * std::abs(whole);
  if (column == result) return allowed;
  const double own = std::ranges::find(terms, column, &Term::column)->coefficient;
  return std::abs(allowed / own *
                  (is_product && whole != 0 ? solve(sheet, row, column) / whole : 1));
}

std::vector<Index> Equation::columns() const {
  std::vector<Index> all{result};
  for (const Term& term : terms) all.push_back(term.column);
  return all;
}

std::string Equation::text(const Profiles& profiles) const {
  std::vector<Term> ordered = terms;
  std::stable_partition(ordered.begin(), ordered.end(),
                        [](const Term& term) { return term.coefficient > 0; });
  const bool leads = ordered.front().coefficient < 0 || (is_product && constant != 1);
  std::string formula = leads ? sentence(constant) : "";
  for (const auto& [column, coefficient] : ordered) {
    const double size = std::abs(coefficient);
    if (coefficient < 0 || !formula.empty())
      formula += is_product ? (coefficient < 0 ? " / " : " x ") : (coefficient < 0 ? " - " : " + ");
    const std::string& name = profiles[column].name();
    formula += size == 1    ? name
               : is_product ? sentence(name, "^", size)
                            : sentence(size, " x ", name);
  }
  if (!is_product && !leads && constant != 0)
    formula += sentence(constant < 0 ? " - " : " + ", std::abs(constant));
  return profiles[result].name() + " = " + formula;
}

}  // namespace askance::checking
