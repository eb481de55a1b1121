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

// A node of a Detector's view of the encoder.
Node encoder_part(const Node& root, const std::string& name) {
  return root.child("model").child("views").child("encoder").child(name);
}

TEST(Loading, RefusesAReversedRange) {
  Archive archive = Archive::from_bytes(Detector::fit(numbers(20)).detector.to_bytes());
  Matrix<float> table;
  encoder_part(archive.reader(), "explainer").tensor("table", table);
  rescale<float>(table, -1);
  encoder_part(archive.writer(), "explainer").tensor("table", table);
  expect_refusal(archive.to_bytes(), "reversed");
}

// Each cluster gets its own factor of the points near it, so a small file could ask for gigabytes.
TEST(Loading, RefusesMoreClustersThanMemoryAllows) {
  constexpr Index kPoints = 1000;
  Archive archive = Archive::from_bytes(Detector::fit(numbers(20)).detector.to_bytes());
  Matrix<float> points;
  encoder_part(archive.reader(), "local").items("groups")[0].tensor("points", points);
  points = Matrix<float>(kPoints, points.cols);
  const Node group = encoder_part(archive.writer(), "local").child("groups").child("0");
  group.tensor("points", points);
  group.tensor("centres", points);
  group.set("counts", std::vector<Index>(kPoints, 1));
  group.set("local_points", kPoints);
  expect_refusal(archive.to_bytes(), "do not add up");
}

}  // namespace
}  // namespace askance
