#pragma once

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <optional>
#include <string_view>

#include "server/http.h"

namespace espalier::server {

/// A string that grows as its bytes arrive. Beast's own sets aside all that the header announces.
struct GrowingBody {
  using StringBody = boost::beast::http::string_body;
  using value_type = std::string;

  struct reader : StringBody::reader {  // NOLINT(readability-identifier-naming)
    using StringBody::reader::reader;

    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): Beast calls it by name
    void init(const boost::optional<std::uint64_t>& /*length*/, boost::system::error_code& error) {
      error = {};
    }
  };
};

/// Reads one HTTP request from bytes as they arrive.
class RequestParser {
 public:
  RequestParser();

  /// Returns how many of `bytes` it has used. The rest are to be given again, with what follows.
  std::size_t put(std::string_view bytes);

  /// Why the request is not read any further, if it is not.
  const std::optional<HttpResponse>& refused() const { return refused_; }

  bool is_done() const { return parser_.is_done(); }
  std::size_t body_bytes() const { return parser_.get().body().size(); }

  /// Whether the client has said that it waits for "100 Continue" before it sends the body.
  bool expects_continue() const;

  /// Whether the client means to send another request on its connection.
  bool keep_alive() const { return is_done() && parser_.keep_alive(); }

  /// The request as far as it has been read. Its body is moved out.
  HttpRequest take();

 private:
  std::size_t advance(std::string_view bytes);
  void check_encoding();

  boost::beast::http::request_parser<GrowingBody> parser_;
  std::optional<HttpResponse> refused_;
};

}  // namespace espalier::server
