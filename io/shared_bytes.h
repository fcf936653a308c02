#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace espalier {

/// A view that keeps alive the bytes that it shows, so that parts of a file need not be copied.
class SharedBytes {
 public:
  SharedBytes() = default;
  explicit SharedBytes(std::string bytes)
      : owner_(std::make_shared<const std::string>(std::move(bytes))), view_(*owner_) {}

  std::string_view view() const { return view_; }

  /// The whole of which this is a part.
  const std::shared_ptr<const std::string>& owner() const { return owner_; }

  /// As `std::string_view::substr`.
  SharedBytes substr(std::size_t first, std::size_t count = std::string_view::npos) const {
    SharedBytes part = *this;
    part.view_ = view_.substr(first, count);
    return part;
  }

 private:
  std::shared_ptr<const std::string> owner_;
  std::string_view view_;
};

}  // namespace espalier
