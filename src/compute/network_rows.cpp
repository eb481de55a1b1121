#include "compute/network_rows.h"

#include "compute/arithmetic.h"
#include "compute/dispatch.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/network_rows.cpp"
#include <hwy/foreach_target.h>
#include "compute/lanes-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace askance::HWY_NAMESPACE {

template <class V>
HWY_INLINE WithSlope<V> activate(Activation activation, V x) {
  const V one = like(x, 1);
  switch (activation) {
    case Activation::kRelu:
      return {hn::Max(like(x, 0), x), hn::IfThenElseZero(x > like(x, 0), one)};
    case Activation::kTanh: {
      const V value = hn::MulSub(like(x, 2), sigmoid(x + x), one);
      return {value, hn::NegMulAdd(value, value, one)};
    }
    case Activation::kSilu: {
      const V gate = sigmoid(x);
      const V value = x * gate;
      return {value, hn::MulAdd(value, one - gate, gate)};
    }
    default: return softplus(x);
  }
}

template <class T>
void execute(const Activate<T>& op) {
  const auto [values, slopes, bias, activation] = op;
  for (Index r = 0; r < values.rows; ++r) {
    const Vec<T> shift = splat<T>(bias != nullptr ? bias[r] : 0);
    for (const auto at : Sweep<T>(values.cols)) {
      const auto [value, slope] = activate(activation, at.load(values[r]) + shift);
      at.store(values[r], value);
      at.store(slopes[r], slope);
    }
  }
}

template <class T>
void execute(const Dropout<T>& op) {
  const View<T> values = op.values;
  const View<T> slopes = op.slopes;
  // A random byte for each entry, so the rate is rounded to a multiple of 1 / 256.
  const auto dropped = static_cast<uint8_t>(op.rate * 256);
  const T gain = 256 / static_cast<T>(256 - dropped);
  constexpr Index kRun = 64;
  uint64_t counter = 0;
  uint64_t words[kRun / 8];
  HWY_ALIGN T mask[kRun];
  for (Index r = 0; r < values.rows; ++r) {
    for (Index first = 0; first < values.cols; first += kRun) {
      for (uint64_t& word : words) word = op.random.bits_at(counter++);
      const auto* bytes = reinterpret_cast<const uint8_t*>(words);
      for (Index i = 0; i < kRun; ++i) mask[i] = gain * static_cast<T>(bytes[i] >= dropped ? 1 : 0);
      for (const auto at : Sweep<T>(std::min(kRun, values.cols - first))) {
        at.store(values[r] + first, at.load(values[r] + first) * at.load(mask));
        at.store(slopes[r] + first, at.load(slopes[r] + first) * at.load(mask));
      }
    }
  }
}

// Three passes over a row, because the processor overlaps short loops and not one long chain.
template <class T>
void execute(const GaussianLikelihood<T>& op) {
  const auto [log_density, mean, raw, x, floor] = op;
  const ScratchScope scope;
  const View<T> variances = scratch<T>(1, x.cols);
  for (Index r = 0; r < x.rows; ++r) {
    for (const auto at : Sweep<T>(x.cols)) {
      const auto [spread, slope] = softplus(at.load(raw[r]));
      at.store(variances[0], spread + splat<T>(floor));
      at.store(raw[r], slope);
    }
    for (const auto at : Sweep<T>(x.cols)) {
      const auto gap = hn::IsNaN(at.load(x[r]));
      const Vec<T> precision = splat<T>(1) / at.load(variances[0]);
      const Vec<T> error = at.load(x[r]) - at.load(mean[r]);
      const Vec<T> pull = error * precision;
      const Vec<T> by_raw = splat<T>(0.5) * at.load(raw[r]) * (pull * pull - precision);
      at.add(log_density, hn::IfThenZeroElse(
                              gap, splat<T>(-0.5) * hn::MulAdd(error, pull, splat<T>(kLogTwoPi))));
      at.store(mean[r], hn::IfThenZeroElse(gap, pull));
      at.store(raw[r], hn::IfThenZeroElse(gap, by_raw));
    }
    for (const auto at : Sweep<T>(x.cols)) {
      at.add(log_density, hn::IfThenZeroElse(hn::IsNaN(at.load(x[r])),
                                             splat<T>(-0.5) * log(at.load(variances[0]))));
    }
  }
}

template <class T>
void execute(const BernoulliLikelihood<T>& op) {
  const auto [log_density, logits, x] = op;
  for (Index r = 0; r < x.rows; ++r) {
    for (const auto at : Sweep<T>(x.cols)) {
      const Vec<T> value = at.load(x[r]);
      const Vec<T> logit = at.load(logits[r]);
      const auto [normaliser, chance] = softplus(logit);
      at.add(log_density, hn::IfThenZeroElse(hn::IsNaN(value), value * logit - normaliser));
      at.store(logits[r], hn::IfThenZeroElse(hn::IsNaN(value), value - chance));
    }
  }
}

template <class T>
void execute(const CategoricalLikelihood<T>& op) {
  const auto [log_density, logits, x] = op;
  const ScratchScope scope;
  const View<T> chances = scratch_copy(logits);
  const View<T> log_sum = scratch<T>(1, logits.cols);
  SoftmaxColumns<T>{chances, log_sum[0]}.run();
  for (const auto at : Sweep<T>(logits.cols)) {
    const Vec<T> level = at.load(x);
    Vec<T> chosen = splat<T>(0);
    for (Index r = 0; r < logits.rows; ++r) {
      const Vec<T> hit = hn::IfThenElseZero(level == splat<T>(r), splat<T>(1));
      chosen = hn::MulAdd(hit, at.load(logits[r]), chosen);
      at.store(logits[r], hn::IfThenZeroElse(hn::IsNaN(level), hit - at.load(chances[r])));
    }
    at.add(log_density, hn::IfThenZeroElse(hn::IsNaN(level), chosen - at.load(log_sum[0])));
  }
}

}  // namespace askance::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askance {
ASKANCE_OPERATION(Activate);
ASKANCE_OPERATION(Dropout);
ASKANCE_OPERATION(GaussianLikelihood);
ASKANCE_OPERATION(BernoulliLikelihood);
ASKANCE_OPERATION(CategoricalLikelihood);
}  // namespace askance
#endif
