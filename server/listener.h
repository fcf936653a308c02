#pragma once

#include <boost/asio/steady_timer.hpp>
#include <memory>
#include <string>

#include "server/connection.h"

namespace espalier::server {

/// Takes connections, and serves them all on the thread that calls `run`. When it is destroyed, no
/// thread may still be about to respond.
class Listener {
 public:
  /// Listens on any free port if `port` is 0. Throws Error.
  Listener(const std::string& host, int port);

  const std::string& url() const { return url_; }

  /// Returns once it has been drained.
  void run(Handler& handler, const Timeouts& timeouts);

  /// From any thread: takes no more connections, and lets `run` return once every request that has
  /// arrived is answered.
  void drain();

 private:
  using Acceptor = boost::asio::basic_socket_acceptor<boost::asio::ip::tcp, Socket::executor_type>;

  boost::system::error_code bind(const Acceptor::endpoint_type& address);
  void tick();
  void await_clients();
  bool accept_all();
  std::shared_ptr<Connection> longest_waiting() const;

  boost::asio::io_context io_{1};
  Acceptor acceptor_{io_.get_executor()};
  boost::asio::steady_timer timer_{io_};
  std::size_t most_connections_;
  bool awaiting_clients_ = false;
  std::unique_ptr<Connections> all_;
  std::string url_;
};

}  // namespace espalier::server
