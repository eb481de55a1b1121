#include "store/archive.h"

#include <gtest/gtest.h>

#include <cmath>

#include "fixtures/forgery.h"

namespace askance {
namespace {

struct Record {
  void serialize(const Node& node) {
    node.field("least", least);
    node.field("most", most);
    node.field("reals", reals);
    node.field("text", text);
    node.field("absent", absent);
    node.child("inner").tensor("matrix", matrix, 2, 3);
  }

  Index least = 0;
  uint64_t most = 0;
  std::vector<double> reals;
  std::string text;
  std::optional<double> absent;
  Matrix<float> matrix;
};

Record example() {
  Record record{INT64_MIN, UINT64_MAX, {0.1, -1e308, 5e-324}, "\"\\ é" + std::string(50, '['),
                {},        {2, 3}};
  record.matrix[1][2] = 1.5;
  return record;
}

std::string to_bytes(Record record) {
  Archive archive;
  record.serialize(archive.writer());
  return archive.to_bytes();
}

Record from_bytes(const std::string& bytes) {
  Record record{.absent = 1};
  record.serialize(Archive::from_bytes(bytes).reader());
  return record;
}

std::string complaint(const std::string& bytes) {
  try {
    from_bytes(bytes);
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

TEST(Archive, KeepsEveryValueExactly) {
  const Record record = from_bytes(to_bytes(example()));
  EXPECT_EQ(record.least, INT64_MIN);
  EXPECT_EQ(record.most, UINT64_MAX);
  EXPECT_EQ(record.reals, example().reals);
  EXPECT_EQ(record.text, example().text);
  EXPECT_FALSE(record.absent);
  EXPECT_EQ(record.matrix[1][2], 1.5);
}

TEST(Archive, RefusesEveryChangedByteAndEveryCut) {
  const std::string bytes = to_bytes(example());
  for (size_t i = 0; i < bytes.size(); ++i) {
    std::string changed = bytes;
    changed[i] = static_cast<char>(changed[i] ^ 1 << i % 8);
    EXPECT_NE(complaint(changed), "") << i;
    EXPECT_NE(complaint(bytes.substr(0, i)), "") << i;
  }
}

TEST(Archive, NamesTheFaultOfAForgedHeader) {
  const std::string cases[][3] = {
      {R"("version":"2")", R"("version":"3")", "upgrade Askance"},
      {R"("askance")", R"("other")", "not an Askance model"},
      {"[2,3]", "[3,2]", "wrong type or shape"},
      {"[2,3]", "[2,3,1]", "two whole numbers"},
      {"[2,3]", "[2.5,3]", "two whole numbers"},
      {"[2,3]", "[-2,-3]", "impossible shape"},
      {"[2,3]", "[4294967296,4294967296]", "impossible shape"},
      {"[2,3]", "[1073741824,1073741824]", "larger than the file"},
      {"[0,24]", "[4,28]", "out of place"},
      {R"([0,24],"dtype":"F32","shape":[2,3])", R"([0,12],"dtype":"F32","shape":[1,3])",
       "no tensor"},
      {"F32", "I32", "unknown type"},
      {"inner/matrix", "inner/other", "lacks inner/matrix"},
      {"0.1,", "true,", "reals cannot be"},
      {"0.1,", std::string(40, '[') + std::string(40, ']') + ",", "nested too deeply"},
  };
  for (const auto& [from, to, message] : cases) {
    const std::string found = complaint(fixtures::forged(to_bytes(example()), from, to));
    EXPECT_NE(found.find(message), std::string::npos) << to << ": " << found;
  }
}

TEST(Archive, RefusesAnEntryThatIsNotFinite) {
  Record record = example();
  record.matrix[0][1] = INFINITY;
  EXPECT_NE(complaint(to_bytes(record)).find("not finite"), std::string::npos);
}

TEST(Archive, RefusesToWriteTextThatIsNotUtf8) {
  Record record = example();
  record.text = "\xff";
  EXPECT_THROW(to_bytes(record), InputError);
}

// In quadratic time this would outlast any limit on a test.
TEST(Archive, ReadsVeryManyObjects) {
  std::string many;
  for (int i = 0; i < 300'000; ++i) many += "{},";
  EXPECT_TRUE(Archive::from_json("{\"a\":[" + many + "0]}").reader().has("a"));
}

}  // namespace
}  // namespace askance
