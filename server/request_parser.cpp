#include "server/request_parser.h"

#include <fmt/format.h>
#include <charconv>

#include "io/limits.h"

namespace espalier::server {
namespace {

namespace http = boost::beast::http;
using boost::beast::iequals;

/// A target may also have a scheme and a host, a query, and escapes for plain letters.
std::string path_of(std::string_view target) {
  if (target.starts_with("http://") || target.starts_with("https://")) {
    target.remove_prefix(std::min(target.find('/', target.find("//") + 2), target.size()));
  }
  std::string path(target.substr(0, target.find('?')));
  for (std::size_t at = path.find('%'); at != std::string::npos; at = path.find('%', at + 1)) {
    unsigned char byte = 0;
    const char* const digits = &path[at + 1];
    if (at + 2 < path.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      path.replace(at, 3, 1, static_cast<char>(byte));
    }
  }
  return path;
}

}  // namespace

RequestParser::RequestParser() {
  parser_.header_limit(Limits::header_bytes);
  parser_.body_limit(Limits::body_bytes);
}

std::size_t RequestParser::put(std::string_view bytes) {
  std::size_t used = 0;
  while (used < bytes.size() && !is_done() && !refused_) {
    const bool had_header = parser_.is_header_done();
    const std::size_t step = advance(bytes.substr(used));
    if (!had_header && parser_.is_header_done() && !refused_) {
      check_encoding();
    }
    if (step == 0) {
      break;
    }
    used += step;
  }
  return used;
}

std::size_t RequestParser::advance(std::string_view bytes) {
  boost::system::error_code error;
  const std::size_t used = parser_.put(boost::asio::buffer(bytes), error);
  // Beast waits for the end of a chunk's header, however long that is.
  const bool endless =
      error == http::error::need_more && bytes.size() - used > Limits::header_bytes;
  if (error == http::error::body_limit) {
    refused_ = refusal(413, "body_too_large",
                       fmt::format("the body is past the limit of {} bytes", Limits::body_bytes));
  } else if (error == http::error::header_limit || endless) {
    refused_ =
        refusal(parser_.get().target().empty() ? 414 : 431, "invalid_request",
                fmt::format("the header is past the limit of {} bytes", Limits::header_bytes));
  } else if (error && error != http::error::need_more) {
    refused_ = refusal(400, "invalid_request", "this is not HTTP/1.1: " + error.message());
  }
  return used;
}

/// Other types do not matter, since `curl -d` calls any body a form.
void RequestParser::check_encoding() {
  const auto encoding = parser_.get()[http::field::content_encoding];
  if ((!encoding.empty() && !iequals(encoding, "identity")) ||
      parser_.get()[http::field::content_type].starts_with("multipart/form-data")) {
    refused_ = refusal(415, "invalid_request", "the body must be JSON, not compressed or a form");
  }
}

bool RequestParser::expects_continue() const {
  return parser_.is_header_done() && iequals(parser_.get()[http::field::expect], "100-continue");
}

HttpRequest RequestParser::take() {
  auto& message = parser_.get();
  const std::string_view target = message.target();
  return {target.empty() ? "" : std::string(message.method_string()), path_of(target),
          std::move(message.body())};
}

}  // namespace espalier::server
