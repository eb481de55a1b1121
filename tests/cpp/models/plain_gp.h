#pragma once

#include <cmath>
#include <functional>
#include <numbers>
#include <vector>

#include "askance/runtime.h"

namespace askance {

// The textbook GP, as plain loops: the oracle of the models' identities.
class PlainGp {
 public:
  using Vector = std::function<double(Index)>;

  // `covariance` includes the noise.
  PlainGp(Index size, const std::function<double(Index, Index)>& covariance) {
    for (Index i = 0; i < size; ++i) {
      std::vector<double> row = whiten([&](Index j) { return covariance(i, j); });
      row.push_back(std::sqrt(covariance(i, i) - inner(row, row)));
      factor_.push_back(row);
    }
  }

  // a' K^-1 b
  double form(const Vector& a, const Vector& b) const { return inner(whiten(a), whiten(b)); }

  double log_evidence(const Vector& y) const {
    double sum = form(y, y);
    for (const auto& row : factor_) sum += std::log(2 * std::numbers::pi * row.back() * row.back());
    return -sum / 2;
  }

 private:
  static double inner(const std::vector<double>& a, const std::vector<double>& b) {
    double sum = 0;
    for (size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
    return sum;
  }

  std::vector<double> whiten(const Vector& vector) const {
    std::vector<double> out;
    for (const auto& row : factor_)
      out.push_back((vector(std::ssize(out)) - inner(out, row)) / row.back());
    return out;
  }

  std::vector<std::vector<double>> factor_;
};

template <class A, class B>
double squared_distance(const A* a, const B* b, Index count) {
  double sum = 0;
  for (Index i = 0; i < count; ++i) sum += std::pow(double{a[i]} - b[i], 2);
  return sum;
}

}  // namespace askance
