#include <gtest/gtest.h>

#include "askance/askance.h"
#include "compute/arithmetic.h"
#include "fixtures/forgery.h"
#include "fixtures/objectives.h"
#include "fixtures/tables.h"
#include "store/archive.h"

// Files with a true checksum and content that no fit gives.
namespace askance {
namespace {

using namespace fixtures;

void expect_refusal(const std::string& bytes, const std::string& cause) {
  try {
    from_bytes(bytes);
    ADD_FAILURE() << "not refused: " << cause;
  } catch (const InputError& error) {
    EXPECT_NE(std::string(error.what()).find(cause), std::string::npos) << error.what();
  }
}

TEST(Loading, RefusesOptionsThatTheTensorsDoNotBearOut) {
  const std::string bytes = GPVAE::fit(numbers(20), small_autoencoder()).to_bytes();
  expect_refusal(forged(bytes, R"(n_inducing\":7)", R"(n_inducing\":8)"), "wrong type or shape");
  expect_refusal(forged(bytes, R"(latent_dim\":3)", R"(latent_dim\":8192)"), "wrong type or shape");
  expect_refusal(forged(bytes, R"(latent_dim\":3)", R"(latent_dim\":-3)"), "must be between");
  expect_refusal(forged(bytes, "float32", "float64"), "wrong type or shape");
  expect_refusal(forged(bytes, "GPVAE", "Oracle"), "does not know");
}

TEST(Loading, RefusesAReversedRange) {
  Archive archive = Archive::from_bytes(Detector::fit(numbers(20)).detector.to_bytes());
  Matrix<float> table;
  archive.reader().child("model").child("explainer").tensor("table", table);
  rescale<float>(table, -1);
  archive.writer().child("model").child("explainer").tensor("table", table);
  expect_refusal(archive.to_bytes(), "reversed");
}

// Each cell gets its own copy of the points near it.
TEST(Loading, RefusesMoreCellsThanAWideTableGets) {
  constexpr Index kRows = 6;
  constexpr Index kColumns = 14'000;
  const auto values = Matrix<float>::packed(kRows, kColumns);
  fill_normal<float>(values, Random(1));
  Archive archive = Archive::from_bytes(
      Detector::fit(Table::from_rows(values.data, kRows, kColumns)).detector.to_bytes());
  archive.writer().child("model").child("groups").child("0").entries("cells", values.top(5));
  expect_refusal(archive.to_bytes(), "do not add up");
}

}  // namespace
}  // namespace askance
