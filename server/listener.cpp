#include "server/listener.h"

#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <boost/asio/post.hpp>

#include "espalier/error.h"
#include "io/limits.h"

namespace espalier::server {
namespace {

using boost::asio::ip::tcp;

/// Raises the process's limit on open files as far as it may go, and returns how many connections
/// that allows. Some files are kept back, so that a model can still be loaded.
std::size_t make_room_for_connections() {
  constexpr rlim_t kept_back = 32;
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  return std::clamp<rlim_t>(files.rlim_max, kept_back + 1, kept_back + Limits::connections) -
         kept_back;
}

}  // namespace

Listener::Listener(const std::string& host, int port)
    : most_connections_(make_room_for_connections()) {
  const std::string name = host.find(':') == std::string::npos ? host : '[' + host + ']';
  boost::system::error_code error;
  const auto found =
      tcp::resolver(io_).resolve(host, std::to_string(port), tcp::resolver::numeric_service, error);
  if (error) {
    throw Error(fmt::format("cannot listen on {}:{}: there is no such host", name, port));
  }
  // A name such as localhost may have an address of a kind that this machine lacks.
  for (const auto& address : found) {
    if (error = bind(address.endpoint()); !error) {
      url_ = fmt::format("http://{}:{}", name, acceptor_.local_endpoint().port());
      return;
    }
  }
  throw Error(fmt::format("cannot listen on {}:{}: {}", name, port, error.message()));
}

void Listener::run(Handler& handler, const Timeouts& timeouts) {
  all_ = std::make_unique<Connections>(handler, timeouts);
  tick();
  while (!io_.stopped()) {
    try {
      io_.run();
    } catch (const std::bad_alloc&) {
      // The connection that it happened to has been closed, or is left to a timeout.
      spdlog::error("there is not enough memory for a connection");
    }
  }
}

void Listener::drain() {
  boost::asio::post(io_, [this] {
    accept_all();
    acceptor_.close();
    all_->stopping_since = Clock::now();
  });
}

boost::system::error_code Listener::bind(const tcp::endpoint& address) try {
  acceptor_ = Acceptor(io_.get_executor(), address, /*reuse_addr=*/true);
  acceptor_.non_blocking(true);
  return {};
} catch (const boost::system::system_error& error) {
  return error.code();
}

/// All that the passing of time calls for.
void Listener::tick() {
  timer_.expires_after(std::chrono::milliseconds(100));
  timer_.async_wait([this](boost::system::error_code /*cancelled*/) { tick(); });
  const Clock::time_point now = Clock::now();
  for (const auto& connection : std::vector(all_->open.begin(), all_->open.end())) {
    connection->check(now);
  }
  if (!all_->stopping_since) {
    await_clients();
  } else if (all_->open.empty()) {
    io_.stop();
  }
}

void Listener::await_clients() {
  if (std::exchange(awaiting_clients_, true)) {
    return;
  }
  acceptor_.async_wait(Acceptor::wait_read, [this](boost::system::error_code closed) {
    awaiting_clients_ = false;
    // Otherwise the next tick tries again.
    if (!closed && accept_all()) {
      await_clients();
    }
  });
}

/// Returns whether no client is left waiting.
bool Listener::accept_all() {
  boost::system::error_code error;
  while (!error) {
    const bool full = all_->open.size() >= most_connections_;
    const std::shared_ptr<Connection> idlest = full ? longest_waiting() : nullptr;
    if (full && !idlest) {
      return false;
    }
    if (Socket socket = acceptor_.accept(error); !error) {
      if (idlest) {
        idlest->close();
      }
      std::make_shared<Connection>(std::move(socket), *all_)->start();
    }
  }
  return error == boost::asio::error::would_block;
}

/// The connection that has waited longest for its client to send, or null. One that has only just
/// begun to wait may have its request on the way.
std::shared_ptr<Connection> Listener::longest_waiting() const {
  std::shared_ptr<Connection> found;
  Clock::time_point earliest = Clock::now() - std::chrono::milliseconds(100);
  for (const auto& connection : all_->open) {
    if (const auto since = connection->waiting_since(); since && *since < earliest) {
      earliest = *since;
      found = connection;
    }
  }
  return found;
}

}  // namespace espalier::server
