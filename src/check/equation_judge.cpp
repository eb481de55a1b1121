#include "check/equation_judge.h"

#include "check/odds.h"
#include "compute/require.h"

namespace askance::checking {
namespace {

// The share of broken rows at which an equation is as likely to lack a term as they are to be
// wrong.
constexpr double kBrokenHabit = 0.1, kMaxOdds = 60;
// The chance that a wrong number is one given shift or change of unit of the right one, or one
// given slip of a finger.
constexpr double kNamedSlip = 0.03, kKeySlip = 0.004;
// What another equation that holds, or is broken too, says for or against a cell.
constexpr double kOtherEquation = 50;
// A result is typed or left stale more often than any one of its terms.
constexpr double kResultOdds = 2;

struct Candidate {
  Index column;
  double implied, guilt;
  const NumberSlip* slip;
};

Candidate candidate_of(const Equation& equation, const Sheet& sheet, Index row, Index c,
                       const NumberColumn& column) {
  const double written = sheet.columns[c].numbers[row], exact = equation.solve(sheet, row, c);
  const double implied = column.rounded(exact), leeway = equation.leeway(sheet, row, c);
  // A quantity of 2.37 is no answer.
  if (!(std::abs(implied - exact) <= leeway) && c != equation.result)
    return {c, implied, 0, nullptr};
  const auto chance_of_value = [&](double value) {
    if (value == column.standing()) return column.standing_share();
    const double shaped = column.has_shape() ? column.density(value) * column.unit() : 0.1;
    const bool negative = value < 0 && column.mirrored_share() > 0;
    return (1 - column.standing_share()) * std::min(shaped, 1.0) *
               (negative ? column.mirrored_share() : 1) +
           1e-300;
  };
  Candidate found{c, implied, 0, nullptr};
  // A wrong number is another of the column's, or lies at any order of distance from the right one.
  double channel = 0.25 * chance_of_value(written) +
                   0.02 * column.unit() / (std::abs(written - implied) + column.unit());
  for (const NumberSlip& slip : kNumberSlips) {
    // Some change of unit links any two short numbers.
    if (slip.kind == FindingKind::kUnit && std::abs(written) < 100 * column.unit()) continue;
    const double allowed =
        leeway + (slip.kind == FindingKind::kUnit ? column.unit() / std::abs(slip.factor) / 2 : 0);
    if (found.slip != nullptr || std::abs(slip.undone(written) - exact) > allowed) continue;
    found.slip = &slip;
    if (slip.kind != FindingKind::kUnit) found.implied = column.rounded(slip.undone(written));
    channel += kNamedSlip * slip.rate / kShiftRate;
  }
  const auto digits = [&](double value) {
    return decoded(sentence(std::llround(value / column.unit())));
  };
  if (edit_distance(digits(written), digits(implied), 1) == 1) channel += kKeySlip;
  found.guilt =
      channel * (c == equation.result ? kResultOdds
                                      : chance_of_value(implied) / chance_of_value(written) *
                                            std::max(leeway / column.unit(), 1.0));
  return found;
}

}  // namespace

void EquationJudge::judge(const Sheet& sheet, Index row, Suspicions& suspicions,
                          std::vector<bool>& settled) const {
  for (const Equation& equation : equations) {
    const double misfit = equation.misfit(sheet, row);
    if (misfit <= 1) {
      for (const Index c : equation.columns()) settled[c] = true;
      continue;
    }
    const double odds = tempered(rarity_odds(equation.broken_share, kBrokenHabit + dirt), kMaxOdds);
    std::vector<Candidate> candidates;
    double total = 0;
    bool explained = false;
    for (const Index c : equation.columns()) {
      if (suspicions.listed(row, c)) {
        // A cell that is known to be wrong gets its value from the others.
        const double implied = equation.solve(sheet, row, c);
        Suspicion& known = *suspicions.at(row, c);
        explained = true;
        if (std::isnan(implied) || known.expected_chance > 0.9) continue;
        known.supply(profiles[c].written(numbers[c].rounded(implied)),
                     (1 - equation.broken_share) *
                         std::min(0.98, numbers[c].unit() / equation.leeway(sheet, row, c)));
        known.reason += "; in other rows, " + equation.text(profiles);
      }
      if (std::isnan(misfit)) continue;
      settled[c] = settled[c] || odds > 1;
      Candidate candidate = candidate_of(equation, sheet, row, c, numbers[c]);
      candidate.guilt /= contradictions.alibi(sheet, row, c);
      for (const Equation& other : equations) {
        if (&other == &equation || std::ranges::count(other.columns(), c) == 0) continue;
        if (const double its = other.misfit(sheet, row); !std::isnan(its))
          candidate.guilt *= its > 1 ? kOtherEquation : 1 / kOtherEquation;
      }
      total += candidate.guilt;
      candidates.push_back(candidate);
    }
    if (explained || !(total > 0)) continue;
    const auto [c, implied, guilt, slip] = std::ranges::max(candidates, {}, &Candidate::guilt);
    const double precise =
        slip != nullptr ? 1
                        : std::min(1.0, 1.5 * numbers[c].unit() / equation.leeway(sheet, row, c));
    suspicions.add(row, c,
                   {slip != nullptr ? slip->kind : FindingKind::kContradiction, odds,
                    sentence("in other rows, ", equation.text(profiles),
                             slip != nullptr ? ": " : "", slip != nullptr ? slip->words : ""),
                    profiles[c].written(implied), 0.99 * precise, guilt / total});
  }
}

}  // namespace askance::checking
