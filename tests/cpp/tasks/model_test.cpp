#include <gtest/gtest.h>

#include <bit>
#include <map>
#include <thread>

#include "fixtures/folder.h"
#include "fixtures/models.h"
#include "fixtures/tables.h"

namespace askance {
namespace {

using namespace fixtures;

constexpr Index kRows = 150;

// So that NaN equals itself.
std::vector<uint64_t> bits(const std::vector<double>& values) {
  std::vector<uint64_t> out;
  for (const double value : values) out.push_back(std::bit_cast<uint64_t>(value));
  return out;
}

struct EveryModel : testing::TestWithParam<size_t> {
  const Recipe& recipe = recipes()[GetParam()];
  const Table rows = untidy(300, 1);

  const Model& model() const {
    static std::map<size_t, Model> fitted;
    if (!fitted.contains(GetParam())) fitted.emplace(GetParam(), recipe.fit(kRows, {.threads = 1}));
    return fitted.at(GetParam());
  }

  std::vector<uint64_t> ask(const Model& asked, int threads = 1) const {
    return bits(answers(asked, rows, {.threads = threads}));
  }
};

INSTANTIATE_TEST_SUITE_P(Of, EveryModel, testing::Range<size_t>(0, recipes().size()),
                         [](const auto& info) { return recipes()[info.param].name; });

TEST_P(EveryModel, IsTheSameOnAnyNumberOfThreads) {
  for (const int threads : {2, 5}) {
    const Model other = recipe.fit(kRows, {.threads = threads});
    EXPECT_TRUE(other.to_bytes() == model().to_bytes()) << threads;
    EXPECT_EQ(ask(other, threads), ask(model())) << threads;
  }
}

TEST_P(EveryModel, IsTheSameAfterSavingAndLoading) {
  const Folder folder;
  model().save(folder.path / "model.askance");
  const Model loaded = load(folder.path / "model.askance");
  EXPECT_EQ(loaded.kind(), model().kind());
  EXPECT_EQ(loaded.training_rows(), kRows);
  EXPECT_EQ(loaded.options_json(), model().options_json());
  EXPECT_EQ(ask(loaded), ask(model()));
  EXPECT_TRUE(loaded.to_bytes() == model().to_bytes());
}

TEST_P(EveryModel, ServesSeveralThreadsAtOnce) {
  const Model& shared = model();
  const std::vector<uint64_t> wanted = ask(shared);
  const std::string bytes = shared.to_bytes();
  std::vector<std::thread> callers;
  for (int i = 0; i < 3; ++i) {
    callers.emplace_back([&] {
      EXPECT_EQ(ask(shared, 2), wanted);
      EXPECT_TRUE(shared.to_bytes() == bytes);
    });
  }
  for (std::thread& caller : callers) caller.join();
}

// A model's first answers are one for each row.
TEST_P(EveryModel, AnswersForARowWhateverItsBatch) {
  const std::vector<double> all = answers(model(), rows);
  for (const Index row : {0, 13, 131, 299}) {
    EXPECT_TRUE(std::isfinite(all[row]));
    EXPECT_EQ(answers(model(), rows.select({row}))[0], all[row]) << row;
  }
}

TEST_P(EveryModel, TakesNoRowsAndInfinitiesButRefusesAbsentColumns) {
  EXPECT_NO_THROW(answers(model(), rows.select({})));
  Table lacking(rows.rows());
  for (const Column& column : rows.columns()) {
    if (column.name != "b") lacking.add(column);
  }
  EXPECT_THROW(answers(model(), lacking), InputError);
  lacking.add("b", std::vector<double>(rows.rows(), INFINITY));
  EXPECT_TRUE(std::isfinite(answers(model(), lacking)[0]));
}

TEST_P(EveryModel, RefusesToBeAnotherKind) {
  if (model().kind() != "Detector") {
    EXPECT_THROW(model().as<Detector>(), InputError);
  }
  if (model().kind() != "GPVAE") {
    EXPECT_THROW(model().as<GPVAE>(), InputError);
  }
  if (model().kind() != "DeepGP") {
    EXPECT_THROW(model().as<DeepGP>(), InputError);
  }
}

}  // namespace
}  // namespace askance
