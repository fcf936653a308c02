#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <memory>
#include <optional>
#include <unordered_set>

#include "server/request_parser.h"
#include "server/timeouts.h"

namespace espalier::server {

using Socket =
    boost::asio::basic_stream_socket<boost::asio::ip::tcp, boost::asio::io_context::executor_type>;

class Connection;

/// What the connections of one server share.
struct Connections {
  Handler& handler;
  Timeouts timeouts;
  std::unordered_set<std::shared_ptr<Connection>> open = {};
  /// Of all the bodies and answers that are under way.
  std::size_t held_bytes = 0;
  std::optional<Clock::time_point> stopping_since = std::nullopt;
};

/// One client's requests, which are answered in order. It has no thread and no timer of its own:
/// every call comes from the thread that runs the socket's io_context.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Socket socket, Connections& all) : socket_(std::move(socket)), all_(all) {}

  /// Joins the open connections, until it is closed.
  void start();
  void close();

  /// Acts on a timeout that has run out, or on a client that has gone.
  void check(Clock::time_point now);

  /// Since when it has been the client's turn to send, if it is.
  std::optional<Clock::time_point> waiting_since() const;

 private:
  enum class Phase { idle, receiving, working, sending, closing, closed };

  void enter(Phase phase);
  bool is_overdue(Clock::time_point now) const;

  void await_request();
  void read();
  bool is_too_much() const;
  void parse();
  void dispatch();
  void check_for_client();

  void refuse(HttpResponse response);
  void send(HttpResponse response);
  void after_sending();
  bool takes_another_request();
  void discard_input();

  /// Sends a few bytes without waiting, and says whether that could be done.
  bool send_at_once(std::string_view bytes);
  void hold(std::size_t bytes);

  Socket socket_;
  Connections& all_;
  Phase phase_ = Phase::idle;
  Clock::time_point entered_;
  /// When the client last took some of its answer.
  Clock::time_point progressed_;
  boost::beast::flat_buffer input_;
  bool reading_ = false;
  std::size_t held_bytes_ = 0;

  /// One request and its answer.
  struct Exchange {
    RequestParser parser = {};
    bool continued = false;
    std::string path = {};
    bool head_only = false;
    bool keep_alive = false;
    std::stop_source abandoned = {};
    /// Whether the answer's first byte has been sent ahead of it.
    bool probed = false;
    std::string header = {};
    std::string body = {};
  };
  std::unique_ptr<Exchange> exchange_;
};

}  // namespace espalier::server
