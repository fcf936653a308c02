#include "io/json.h"

#include <fmt/format.h>
#include <sstream>

#include "io/limits.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "io/unicode.h"

namespace espalier {
namespace {

using Type = Json::value_t;

[[noreturn]] void refuse_json(const std::string& cause) {
  throw InputError("invalid_json", cause);
}

/// Follows a parse without building anything, and enforces the limit on nesting.
class JsonOutline : public nlohmann::json_sax<Json> {
 public:
  bool null() final { return on_scalar(nullptr); }
  bool boolean(bool value) final { return on_scalar(value); }
  bool number_integer(number_integer_t value) final { return on_scalar(value); }
  bool number_unsigned(number_unsigned_t value) final { return on_scalar(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) final {
    return on_scalar(value);
  }
  bool string(string_t& value) final { return on_scalar(std::move(value)); }
  bool binary(binary_t& /*value*/) final { return false; }
  bool start_object(std::size_t /*size*/) final { return open(Type::object); }
  bool start_array(std::size_t /*size*/) final { return open(Type::array); }
  bool end_object() final { return close(); }
  bool end_array() final { return close(); }
  bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                   const Json::exception& /*error*/) final {
    return false;
  }

 protected:
  virtual bool on_scalar(const Json& /*value*/) { return true; }
  virtual void on_open(Type /*type*/) = 0;
  virtual void on_close() = 0;

  /// The arrays and objects around the current value.
  int depth() const { return depth_; }

 private:
  bool open(Type type) {
    if (depth_ == Limits::nesting) {
      refuse_json(fmt::format("the JSON nests deeper than the limit of {}", Limits::nesting));
    }
    on_open(type);
    ++depth_;
    return true;
  }

  bool close() {
    --depth_;
    on_close();
    return true;
  }

  int depth_ = 0;
};

/// Copying a Json recurses, and adding a key searches those before it.
class KeyCounter final : public JsonOutline {
 public:
  bool key(string_t& /*name*/) override {
    if (++counts_.back() > Limits::json_keys) {
      refuse_json(fmt::format("an object has more keys than the limit of {}", Limits::json_keys));
    }
    return true;
  }

 private:
  void on_open(Type /*type*/) override { counts_.push_back(0); }
  void on_close() override { counts_.pop_back(); }

  std::vector<int> counts_;
};

class Splitter final : public JsonOutline {
 public:
  Splitter(const Line& document, bool open_objects)
      : text_(document.text),
        stream_(document.text),
        line_(document.number),
        open_objects_(open_objects) {}

  std::vector<JsonPart> split() {
    while (skip_white_space(text_, position()) < text_.size()) {
      if (!Json::sax_parse(stream_, this, Json::input_format_t::json, /*strict=*/false)) {
        const std::string_view read = text_.substr(0, position());
        refuse_json(
            read.size() == text_.size()
                ? "the JSON is cut short"
                : fmt::format("this is not JSON at byte {}",
                              read.size() - (read.substr(0, read.size() - 1).rfind('\n') + 1)));
      }
    }
    return std::move(parts_);
  }

  /// Of the last byte read.
  std::size_t line() {
    for (const std::size_t past = position(); counted_ + 1 < past; ++counted_) {
      line_ += text_[counted_] == '\n' ? 1 : 0;
    }
    return line_;
  }

  bool key(string_t& name) override {
    if (depth() == part_depth_) {
      key_ = name;
    }
    return true;
  }

 private:
  std::size_t position() { return stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in); }

  bool on_scalar(const Json& value) override {
    if (depth() == 0 || depth() == part_depth_) {
      parts_.push_back({std::exchange(key_, {}), {print_json(value), line()}});
    }
    return true;
  }

  void on_open(Type type) override {
    if (depth() == 0) {
      part_depth_ = type == Type::array || open_objects_ ? 1 : 0;
    }
    if (depth() == part_depth_) {
      start_ = position() - 1;
      parts_.push_back({std::exchange(key_, {}), {.number = line()}});
    }
  }

  void on_close() override {
    if (depth() == part_depth_) {
      parts_.back().line.text = text_.substr(start_, position() - start_);
    }
  }

  std::string_view text_;
  std::istringstream stream_;
  std::size_t line_;
  /// The bytes whose line endings `line_` includes.
  std::size_t counted_ = 0;
  bool open_objects_;
  int part_depth_ = 0;
  std::size_t start_ = 0;
  std::string key_;
  std::vector<JsonPart> parts_;
};

}  // namespace

void refuse_record(const std::string& cause) {
  throw InputError("invalid_record", cause);
}

Json parse_json(std::string_view text) try {
  // Nearly every text has too few of these to be past a limit, and is parsed only once.
  if (std::ranges::count(text, '[') + std::ranges::count(text, '{') > Limits::nesting ||
      std::ranges::count(text, ':') > Limits::json_keys) {
    KeyCounter counter;
    Json::sax_parse(text, &counter);
  }
  return Json::parse(text);
} catch (const Json::parse_error& error) {
  refuse_json(error.byte > text.size() ? "the JSON is cut short"
                                       : fmt::format("this is not JSON at byte {}", error.byte));
} catch (const Json::out_of_range&) {
  refuse_json("the JSON holds a number that is too large");
}

Json parse_object(std::string_view text) {
  Json json = parse_json(text);
  if (!json.is_object()) {
    refuse_record(fmt::format("expected a JSON object, not {}", json.type_name()));
  }
  return json;
}

const Json& member(const Json& object, const char* key, Type type) {
  if (!object.is_object()) {
    refuse_record(
        fmt::format("expected an object with the key {}, not {}", quote(key), object.type_name()));
  }
  const auto found = object.find(key);
  if (found == object.end()) {
    constexpr std::size_t shown = 6;
    std::vector<std::string> keys;
    for (auto item = object.begin(); item != object.end() && keys.size() <= shown; ++item) {
      keys.push_back(keys.size() < shown ? item.key()
                                         : fmt::format("{} more", object.size() - shown));
    }
    refuse_record(fmt::format("the key {} is missing; found {}", quote(key),
                              keys.empty() ? "none" : printable(join(keys, ", "))));
  }
  if (found->type() != type) {
    refuse_record(fmt::format("{} must be a JSON {}, not {}", quote(key), Json(type).type_name(),
                              found->type_name()));
  }
  return *found;
}

const std::string& text_member(const Json& object, const char* key) {
  return member(object, key, Type::string).get_ref<const std::string&>();
}

bool has(const Json& object, const char* key) {
  return object.contains(key) && !object[key].is_null();
}

std::vector<JsonPart> parts_of(const Line& document, const std::string& source, bool open_objects) {
  Splitter splitter(document, open_objects);
  try {
    return splitter.split();
  } catch (const InputError& error) {
    throw Error(fmt::format("{}:{}: {}", source, splitter.line(), error.what()));
  }
}

std::vector<JsonPart> parts_under(const Line& object, std::string_view key,
                                  const std::string& source) {
  std::vector<JsonPart> all;
  for (const JsonPart& part : parts_of(object, source)) {
    if (part.key == key && part.line.text != "null") {
      std::ranges::move(parts_of(part.line, source), std::back_inserter(all));
    }
  }
  return all;
}

std::optional<Line> text_under(const Line& object, std::string_view key,
                               const std::string& source) {
  for (const JsonPart& part : parts_of(object, source)) {
    if (part.key == key && part.line.text.starts_with('"')) {
      return Line{parse_json(part.line.text), part.line.number};
    }
  }
  return std::nullopt;
}

const Json& list_member(const Json& object, const char* key) {
  static const Json none = Json::array();
  return has(object, key) ? member(object, key, Type::array) : none;
}

bool is_true(const Json& object, const char* key) {
  return object.contains(key) && object[key] == true;
}

Json object_with_room(std::size_t members) {
  Json object = Json::object();
  object.get_ref<Json::object_t&>().reserve(members);
  return object;
}

std::string print_json(const Json& json) {
  return printable(json.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace espalier
