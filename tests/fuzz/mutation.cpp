// Changed bytes nearly always break the header's JSON. These changes keep a file well formed, so
// that they reach the checks behind the parser.
#include <map>
#include <nlohmann/json.hpp>
#include <random>

#include "fixtures/forgery.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

namespace {

using askance::fixtures::FileParts;
using Json = nlohmann::json;

constexpr size_t kMaxTensorBytes = 1 << 16;

const Json& odd_values() {
  static const Json values = Json::parse(R"([0, 1, 2, -1, 3, 17, 33, 257, 4096, 4097, 8192, 50001,
      1e9, 2147483648, 281474976710656, 9223372036854775807, -9223372036854775808,
      18446744073709551615, 0.5, -0.5, 1e-300, 1e38, 1e300, -1e308, true, false, null, [], {}, "",
      "number", "boolean", "category", "time", "text", "float32", "float64", "rbf", "matern12",
      "additive", "bernoulli", "full", "diagonal", "fast", "published", "GP", "LV-GP", "GP-GP",
      "Detector", "Regressor", "GPVAE", "VAE", "DeepGP", "DevNet", "ConditionalVAE", "exact GP"])");
  return values;
}

void collect(Json& json, std::vector<Json*>& nodes) {
  nodes.push_back(&json);
  if (!json.is_structured()) return;
  // A long list would otherwise draw nearly every change.
  size_t taken = 0;
  for (Json& child : json) {
    if (json.is_object() || ++taken <= 2 || taken == json.size()) collect(child, nodes);
  }
}

class Mutant {
 public:
  Mutant(const FileParts& parts, unsigned seed) : random_(seed) {
    const Json header = Json::parse(parts.header);
    metadata_ = header.at("__metadata__");
    model_ = Json::parse(metadata_.at("model").get<std::string>());
    for (const auto& [name, entry] : header.items()) {
      if (name == "__metadata__" || name == "checksum") continue;
      const auto [first, end] = entry.at("data_offsets").get<std::pair<size_t, size_t>>();
      tensors_[name] = {entry.at("dtype") == "F32", entry.at("shape"),
                        parts.data.substr(first, end - first)};
    }
  }

  void change() {
    std::vector<Json*> nodes;
    collect(model_, nodes);
    const size_t kind = below(8);
    if (kind < 3 || tensors_.empty()) return change_value(*nodes[below(nodes.size())]);
    Tensor& tensor = std::next(tensors_.begin(), below(tensors_.size()))->second;
    if (kind < 6) return change_entries(tensor);
    const size_t axis = below(2);
    const size_t old = tensor.shape[axis];
    const size_t sizes[] = {0, 1, old - 1, old + 1, 2 * old, below(40), size_t{1} << below(64)};
    const size_t size = sizes[below(std::size(sizes))];
    if (kind == 6) return resize(tensor, axis, size);
    resize_everywhere(nodes, old, size);
  }

  std::string sealed() {
    metadata_["model"] = model_.dump();
    Json header = {{"__metadata__", metadata_}};
    std::string data;
    for (const auto& [name, tensor] : tensors_) {
      header[name] = {{"dtype", tensor.narrow ? "F32" : "F64"},
                      {"shape", tensor.shape},
                      {"data_offsets", {data.size(), data.size() + tensor.bytes.size()}}};
      data += tensor.bytes;
    }
    return FileParts{header.dump(), data}.sealed();
  }

 private:
  struct Tensor {
    bool narrow;
    std::array<size_t, 2> shape;
    std::string bytes;
  };

  size_t below(size_t count) { return random_() % count; }

  void change_value(Json& value) {
    if (value.is_array() && !value.empty() && below(2) == 0) {
      return below(2) == 0 ? value.erase(value.size() - 1) : value.push_back(Json(value.back()));
    }
    // Mostly a value of the same sort, since any other is refused at once.
    for (int tries = below(8) == 0 ? 1 : 20; tries > 0; --tries) {
      const Json& other = odd_values()[below(odd_values().size())];
      const bool alike = value.is_number() ? other.is_number() : other.type() == value.type();
      if (!alike && tries > 1) continue;
      value = other;
      return;
    }
  }

  // One entry, one row or all of them.
  void change_entries(Tensor& tensor) {
    static constexpr double kEntries[] = {0, 1, -1, 90, -90, 800, 1e-38, 1e19, 3e38, -3e38, 1e300};
    const double wide = kEntries[below(std::size(kEntries))];
    const auto narrow = static_cast<float>(std::min(wide, 3e38));
    const size_t width = tensor.narrow ? sizeof(narrow) : sizeof(wide);
    const size_t count = tensor.bytes.size() / width;
    if (count == 0) return;
    const size_t runs[] = {1, std::clamp<size_t>(tensor.shape[1], 1, count), count};
    const size_t run = runs[below(3)];
    for (size_t i = below(count / run) * run, end = i + run; i < end; ++i) {
      std::memcpy(&tensor.bytes[i * width],
                  tensor.narrow ? static_cast<const void*>(&narrow) : &wide, width);
    }
  }

  // A huge shape gets no bytes to match.
  static void resize(Tensor& tensor, size_t axis, size_t size) {
    tensor.shape[axis] = size;
    const size_t bytes = tensor.shape[0] * tensor.shape[1] * (tensor.narrow ? 4 : 8);
    if (bytes > kMaxTensorBytes) return;
    while (!tensor.bytes.empty() && tensor.bytes.size() < bytes) tensor.bytes += tensor.bytes;
    tensor.bytes.resize(bytes);
  }

  // A size is usually repeated, in shapes, in numbers and in the lengths of lists.
  void resize_everywhere(const std::vector<Json*>& nodes, size_t old, size_t size) {
    for (auto& [name, tensor] : tensors_) {
      for (const size_t axis : {0, 1}) {
        if (tensor.shape[axis] == old) resize(tensor, axis, size);
      }
    }
    // Children go first, because resizing a list moves them.
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
      Json& json = **node;
      if (json.is_number_integer() && json == old) json = size;
      if (json.is_array() && json.size() == old && old > 0 && size < 1000) {
        json.get_ref<Json::array_t&>().resize(size, Json(json.back()));
      }
    }
  }

  std::mt19937_64 random_;
  Json metadata_;
  Json model_;
  std::map<std::string, Tensor> tensors_;
};

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  const auto parts = FileParts::split({reinterpret_cast<const char*>(data), size});
  if (!parts || seed % 8 == 0) return LLVMFuzzerMutate(data, size, most);
  try {
    Mutant mutant(*parts, seed);
    mutant.change();
    const std::string bytes = mutant.sealed();
    if (bytes.size() <= most) return bytes.copy(reinterpret_cast<char*>(data), most);
  } catch (const std::exception&) {
    // Earlier changes of bytes have left no structure to go by.
  }
  return LLVMFuzzerMutate(data, size, most);
}
