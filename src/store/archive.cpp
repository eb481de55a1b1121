#include "store/archive.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "askance/limits.h"
#include "store/file.h"

namespace askance {
namespace {

using Json = nlohmann::json;

static_assert(std::endian::native == std::endian::little, "model files are little-endian");

constexpr size_t kWord = sizeof(uint64_t);
constexpr int kDeepestMetadata = 32;
// Parsed JSON takes many times the room of its text.
constexpr size_t kMaxHeaderBytes = 100'000'000;
constexpr const char* kDamaged = "the model file is damaged: ";

struct Tensor {
  std::string type;
  Index rows = 0;
  Index cols = 0;
  std::string bytes;
};

template <class T>
constexpr const char* kTypeName = sizeof(T) == 4 ? "F32" : "F64";

uint64_t word_at(std::string_view bytes, size_t offset) {
  uint64_t word = 0;
  std::memcpy(&word, bytes.data() + offset, kWord);
  return word;
}

void append_word(std::string& bytes, uint64_t word) {
  bytes.append(reinterpret_cast<const char*>(&word), kWord);
}

// Text from a file may hold any bytes, and a message must be valid text.
std::string printable(std::string text) {
  for (char& letter : text) letter = letter < ' ' || letter > '~' ? '?' : letter;
  return text;
}

// The parser's own callback could check the depth, but it takes quadratic time on many objects.
Json parse(std::string_view text) {
  Index depth = 0;
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '\\') ++i;
    if (letter == '"') quoted = !quoted;
    if (quoted) continue;
    if (letter == ']' || letter == '}') --depth;
    if (letter == '[' || letter == '{') {
      require(++depth <= kDeepestMetadata, kDamaged, "its metadata is nested too deeply");
    }
  }
  return Json::parse(text);
}

template <class Value>
bool holds(const Json& json) {
  if constexpr (std::is_same_v<Value, bool>) {
    return json.is_boolean();
  } else if constexpr (std::is_integral_v<Value>) {
    return json.is_number_integer();
  } else if constexpr (std::is_same_v<Value, double>) {
    return json.is_number();
  } else if constexpr (std::is_same_v<Value, std::string>) {
    return json.is_string();
  } else {
    return json.is_array() &&
           std::all_of(json.begin(), json.end(), holds<typename Value::value_type>);
  }
}

// Any other reader of safetensors must see the same numbers, so all that it goes by is checked.
Tensor read_tensor(const Json& entry, std::string_view data, size_t offset) {
  const Json& shape = entry.at("shape");
  require(holds<std::vector<Index>>(shape) && shape.size() == 2, kDamaged,
          "a shape is not two whole numbers");
  Tensor tensor{entry.at("dtype"), shape[0], shape[1], {}};
  require(tensor.rows >= 0 && tensor.rows <= limits::kModelBytes && tensor.cols >= 0 &&
              tensor.cols <= limits::kModelBytes,
          kDamaged, "a tensor has an impossible shape");
  const bool narrow = tensor.type == kTypeName<float>;
  require(narrow || tensor.type == kTypeName<double>, kDamaged, "a tensor has an unknown type");
  const size_t size = static_cast<size_t>(tensor.rows * tensor.cols) * (narrow ? 4 : 8);
  require(size <= data.size() - offset, kDamaged, "a tensor is larger than the file");
  require(entry.at("data_offsets") == Json{offset, offset + size}, kDamaged,
          "a tensor is out of place");
  tensor.bytes = data.substr(offset, size);
  return tensor;
}

}  // namespace

struct Archive::Content {
  int version = kFormatVersion;
  Json tree = Json::object();
  std::map<std::string, Tensor> tensors;
};

Archive::Archive() : content_(std::make_unique<Content>()) {}
Archive::~Archive() = default;
Archive::Archive(Archive&&) noexcept = default;
Archive& Archive::operator=(Archive&&) noexcept = default;

int Archive::version() const { return content_->version; }

Node Archive::reader() { return {content_.get(), &content_->tree, "", true}; }
Node Archive::writer() { return {content_.get(), &content_->tree, "", false}; }

std::string Archive::to_json() const {
  try {
    return content_->tree.dump();
  } catch (const Json::exception&) {
    throw InputError("a column name or a category is not valid UTF-8");
  }
}

Archive Archive::from_json(std::string_view text) {
  Archive archive;
  try {
    archive.content_->tree = parse(text);
  } catch (const Json::exception& error) {
    throw InputError(sentence("the settings cannot be read: ", printable(error.what())));
  }
  return archive;
}

std::string Archive::to_bytes() const {
  Json header;
  header["__metadata__"] = {
      {"format", "askance"}, {"version", std::to_string(kFormatVersion)}, {"model", to_json()}};
  size_t size = 0;
  for (const auto& [name, tensor] : content_->tensors) {
    header[name] = {{"dtype", tensor.type},
                    {"shape", {tensor.rows, tensor.cols}},
                    {"data_offsets", {size, size + tensor.bytes.size()}}};
    size += tensor.bytes.size();
  }
  header["checksum"] = {
      {"dtype", "U8"}, {"shape", {kWord}}, {"data_offsets", {size, size + kWord}}};
  std::string text = header.dump();
  text.resize((text.size() + kWord - 1) / kWord * kWord, ' ');
  require(text.size() <= kMaxHeaderBytes && size + text.size() + 2 * kWord <= limits::kModelBytes,
          "the model is larger than a model file may be");

  std::string bytes;
  bytes.reserve(text.size() + size + 2 * kWord);
  append_word(bytes, text.size());
  bytes += text;
  for (const auto& [name, tensor] : content_->tensors) bytes += tensor.bytes;
  append_word(bytes, XXH64(bytes.data(), bytes.size(), 0));
  return bytes;
}

Archive Archive::from_bytes(std::string_view bytes) {
  require(bytes.size() > 2 * kWord && bytes[kWord] == '{', "this is not an Askance model file");
  const size_t end = bytes.size() - kWord;
  const uint64_t header_size = word_at(bytes, 0);
  require(header_size <= std::min(end - kWord, kMaxHeaderBytes), kDamaged, "it is cut short");
  require(word_at(bytes, end) == XXH64(bytes.data(), end, 0), kDamaged,
          "its checksum does not match, so it was cut short or changed");
  const std::string_view data = bytes.substr(kWord + header_size, end - kWord - header_size);

  Archive archive;
  try {
    const Json header = parse(bytes.substr(kWord, header_size));
    const Json& metadata = header.at("__metadata__");
    require(metadata.at("format") == "askance", "this is not an Askance model file");
    const auto version = metadata.at("version").get<std::string>();
    int& known = archive.content_->version;
    while (known > 0 && version != std::to_string(known)) --known;
    require(known > 0, "the model file has format version ", printable(version),
            " and this Askance reads versions up to ", kFormatVersion, "; upgrade Askance");
    archive.content_->tree = parse(metadata.at("model").get_ref<const std::string&>());
    // Tensors lie in the order of their names, so they cannot overlap or outgrow the file.
    size_t offset = 0;
    for (const auto& [name, entry] : header.items()) {
      if (name == "__metadata__" || name == "checksum") continue;
      const Tensor& tensor = archive.content_->tensors[name] = read_tensor(entry, data, offset);
      offset += tensor.bytes.size();
    }
    require(offset == data.size(), kDamaged, "it holds bytes that belong to no tensor");
  } catch (const Json::exception& error) {
    throw InputError(sentence(kDamaged, printable(error.what())));
  }
  return archive;
}

Archive Archive::from_file(const std::filesystem::path& path) {
  return from_bytes(read_file(path, limits::kModelBytes));
}

bool Node::has(const std::string& name) const {
  return tree_->contains(name) && !(*tree_)[name].is_null();
}

Node Node::child(const std::string& name) const {
  if (loading_) {
    require(has(name) && (*tree_)[name].is_object(), kDamaged, "it lacks ", path_, name);
  } else if (!has(name)) {
    (*tree_)[name] = Json::object();
  }
  return {content_, &(*tree_)[name], path_ + name + "/", loading_};
}

Node Node::add(const std::string& name) const {
  (*tree_)[name] = Json::object();
  return child(name);
}

void Node::move(const std::string& name, const Node& to, const std::string& new_name) const {
  if (has(name)) {
    Json value = std::move((*tree_)[name]);
    tree_->erase(name);
    (*to.tree_)[new_name] = std::move(value);
  }
  const std::string from = path_ + name;
  std::vector<std::string> moved;
  for (auto entry = content_->tensors.lower_bound(from);
       entry != content_->tensors.end() && entry->first.starts_with(from); ++entry) {
    if (entry->first == from || entry->first[from.size()] == '/') moved.push_back(entry->first);
  }
  for (const std::string& key : moved) {
    Tensor tensor = std::move(content_->tensors.extract(key).mapped());
    content_->tensors[to.path_ + new_name + key.substr(from.size())] = std::move(tensor);
  }
}

std::vector<Node> Node::items(const std::string& name) const {
  const Node parent = child(name);
  std::vector<Node> nodes;
  for (Index i = 0; i < parent.get<Index>("count"); ++i)
    nodes.push_back(parent.child(std::to_string(i)));
  return nodes;
}

template <class Value>
void Node::field(const std::string& name, Value& value) const {
  if (!loading_) {
    (*tree_)[name] = value;
    return;
  }
  require(has(name), path_, name, " has no value");
  const Json& json = (*tree_)[name];
  if (!holds<Value>(json)) {
    throw InputError(sentence(path_, name, " cannot be ", printable(json.dump().substr(0, 60))));
  }
  json.get_to(value);
}

size_t Node::position_among(const std::string& name, const std::string& text,
                            const std::vector<std::string>& names) {
  std::string known;
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i] == text) return i;
    known += (i > 0 ? ", '" : "'") + names[i] + "'";
  }
  throw InputError(sentence(name, " must be one of ", known, ", not '", text, "'"));
}

template <class T>
std::pair<Index, Index> Node::checked_shape(const std::string& name, Index rows, Index cols) const {
  const auto found = content_->tensors.find(path_ + name);
  require(found != content_->tensors.end(), kDamaged, "it lacks ", path_, name);
  const Tensor& tensor = found->second;
  const Index padded_bytes = padded_stride<T>(tensor.cols) * static_cast<Index>(sizeof(T));
  require(tensor.type == kTypeName<T> && (rows < 0 || rows == tensor.rows) &&
              (cols < 0 || cols == tensor.cols) &&
              (tensor.cols > 0 || tensor.rows <= limits::kFeatures) &&
              tensor.rows <= limits::kModelBytes / padded_bytes,
          kDamaged, path_, name, " has the wrong type or shape");
  return {tensor.rows, tensor.cols};
}

template <class T>
void Node::entries(const std::string& name, View<T> matrix) const {
  const size_t row_bytes = static_cast<size_t>(matrix.cols) * sizeof(T);
  if (!loading_) {
    Tensor& tensor = content_->tensors[path_ + name] = {kTypeName<T>, matrix.rows, matrix.cols, {}};
    for (Index r = 0; r < matrix.rows; ++r) {
      tensor.bytes.append(reinterpret_cast<const char*>(matrix[r]), row_bytes);
    }
    return;
  }
  checked_shape<T>(name, matrix.rows, matrix.cols);
  const char* bytes = content_->tensors.at(path_ + name).bytes.data();
  for (Index r = 0; r < matrix.rows; ++r, bytes += row_bytes) {
    std::memcpy(matrix[r], bytes, row_bytes);
    require(std::all_of(matrix[r], matrix[r] + matrix.cols, [](T x) { return std::isfinite(x); }),
            kDamaged, path_, name, " is not finite");
  }
}

void Node::floats(const std::string& name, std::vector<float>& values) const {
  if (loading_) {
    const bool stored = content_->tensors.contains(path_ + name);
    values.resize(stored ? checked_shape<float>(name, 1, -1).second : 0);
  }
  const Index size = std::ssize(values);
  if (size > 0) entries(name, View<float>{values.data(), 1, size, size});
}

template void Node::field(const std::string&, bool&) const;
template void Node::field(const std::string&, Index&) const;
template void Node::field(const std::string&, uint64_t&) const;
template void Node::field(const std::string&, double&) const;
template void Node::field(const std::string&, std::string&) const;
template void Node::field(const std::string&, std::vector<Index>&) const;
template void Node::field(const std::string&, std::vector<uint64_t>&) const;
template void Node::field(const std::string&, std::vector<double>&) const;
template void Node::field(const std::string&, std::vector<std::string>&) const;
template void Node::entries(const std::string&, View<float>) const;
template void Node::entries(const std::string&, View<double>) const;
template std::pair<Index, Index> Node::checked_shape<float>(const std::string&, Index, Index) const;
template std::pair<Index, Index> Node::checked_shape<double>(const std::string&, Index,
                                                             Index) const;

uint64_t hash_bytes(const void* bytes, size_t size, uint64_t seed) {
  return XXH64(bytes, size, seed);
}

}  // namespace askance
