#include "compute/product.h"

#include "compute/random.h"
#include "compute/require.h"
#include "compute/shared_product.h"
#include "window.h"

namespace askance {
namespace {

struct Form {
  Shape shape = Shape::kFull;
  bool transposed = false;
};

template <class T>
struct Operand {
  Operand(Index rows, Index cols, Form form)
      : plain(rows, cols, -1, 1),
        form(form),
        stored(form.transposed ? cols : rows, form.transposed ? rows : cols,
               [&](Index r, Index c) { return form.transposed ? at(c, r) : at(r, c); }) {}

  double at(Index r, Index c) const {
    const bool zero = form.shape == Shape::kLower ? c > r : form.shape == Shape::kUpper && c < r;
    return zero ? 0 : plain(r, c);
  }
  Factor<T> factor() const { return {stored, form.transposed, form.shape}; }

  Window<T> plain;
  Form form;
  Window<T> stored;
};

// A triangular factor is square.
template <class T>
void check_product(Index rows, Index depth, Index cols, Form left, Form right, bool accumulate,
                   bool lower_only) {
  if (left.shape != Shape::kFull) rows = depth;
  if (right.shape != Shape::kFull) cols = depth;
  if (lower_only && rows != cols) return;
  SCOPED_TRACE(sentence(rows, " x ", depth, " x ", cols, ", shapes ", static_cast<int>(left.shape),
                        static_cast<int>(right.shape), ", transposed ", left.transposed,
                        right.transposed, ", accumulate ", accumulate, ", lower ", lower_only));
  const Operand<T> a(rows, depth, left), b(depth, cols, right);
  const Window<T> out(rows, cols, [&](Index r, Index c) { return accumulate ? r - c : NAN; });
  Multiply<T>{out, a.factor(), b.factor(), 0.5, accumulate, lower_only}.run();
  // Large products are compared on a lattice that meets every row and every column.
  const Index spacing = rows * depth * cols > 20'000 ? std::min({rows, cols, Index{37}}) : 1;
  out.expect([&](Index r, Index c) -> double {
    if ((lower_only && c > r) || (r + c) % spacing != 0) return NAN;
    double sum = 0;
    for (Index k = 0; k < depth; ++k) sum += a.at(r, k) * b.at(k, c);
    return 0.5 * sum + (accumulate ? out(r, c) : 0);
  });
}

constexpr Form kForms[] = {{}, {Shape::kFull, true}, {Shape::kLower, false}, {Shape::kUpper, true}};

template <class T>
void check_every_form(Index rows, Index depth, Index cols) {
  Index turn = rows;
  for (const Form left : kForms) {
    for (const Form right : kForms) {
      check_product<T>(rows, depth, cols, left, right, ++turn % 2 == 0, false);
      check_product<T>(rows, depth, rows, left, right, turn % 2 == 1, true);
    }
  }
}

OPERATION_TEST(Multiply) {
  check_every_form<T>(rows, cols % 14, cols);
  check_every_form<T>(cols % 30, cols % 30, rows);
  check_product<T>(rows, 0, cols, {}, {}, false, false);
}

TEST(Operation, MultiplyAcrossPanels) {
  on_each_instruction_set([] {
    check_every_form<float>(83, 83, 97);
    check_every_form<double>(43, 43, 49);
    for (const Form right : {kForms[0], kForms[1]}) {
      check_product<float>(9, 1031, 83, {}, right, false, false);
      check_product<double>(9, 531, 43, kForms[1], right, true, false);
      check_product<double>(7, 5, 1031, {}, right, true, false);
    }
    check_product<float>(0, 291, 17, kForms[2], {}, false, false);
    check_product<double>(0, 291, 0, kForms[3], kForms[2], false, true);
  });
}

OPERATION_TEST(AProductsColumnIgnoresTheOthers) {
  const Window<T> a(rows, 37), b(37, cols), all(rows, cols), alone(rows, 1);
  multiply<T>(all, a, b);
  multiply<T>(alone, a, b.col_range(cols - 1, 1));
  for (Index r = 0; r < rows; ++r) EXPECT_EQ(alone[r][0], all[r][cols - 1]);
}

TEST(Operation, ASharedProductHasTheBitsOfAWholeOne) {
  ThreadPool pool({.threads = 3});
  const Window<float> a(300, 300), b(300, 300);
  for (const bool turned : {false, true}) {
    Matrix<float> whole(300, 300);
    Matrix<float> shared(300, 300);
    const Factor<float> left(a, turned, Shape::kFull);
    multiply<float>(whole, left, transposed<float>(b));
    share_product<float>({shared, left, transposed<float>(b)}, &pool);
    for (Index r = 0; r < 300; ++r) EXPECT_TRUE(std::ranges::equal(whole.span(r), shared.span(r)));
  }
}

OPERATION_TEST(Transpose) {
  for (const Index height : {rows, rows + 16}) {
    const Window<T> in(height, cols), out(cols, height);
    Transpose<T>{out, in}.run();
    out.expect([&](Index r, Index c) { return in(c, r); });
  }
}

OPERATION_TEST(MirrorLower) {
  const Window<T> matrix(cols, cols);
  MirrorLower<T>{matrix}.run();
  matrix.expect([&](Index r, Index c) { return matrix(std::max(r, c), std::min(r, c)); });
}

}  // namespace
}  // namespace askance
