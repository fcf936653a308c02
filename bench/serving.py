"""`espalier serve` under load. These need wrk on PATH."""

import http.client
import json
import os
import re
import resource
import socket
import statistics
import subprocess
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from program import PROGRAM, ROOT, Word, median_and_99th_ms, texts_in, topv2_test, write_lines

CONNECTIONS = 64
ROUNDS = 5
# Within every limit, and many minutes of work.
HEAVY = [{"input": "play some jazz and " * 125, "options": {"n_best": 64}}] * 1400
# A method, a path and a body.
Request = tuple[str, str, object]


@dataclass
class Server:
    process: int
    port: int

    def megabytes(self) -> int:
        status = Path(f"/proc/{self.process}/status").read_text()
        return round(int(re.findall(r"VmRSS:\s+(\d+)", status)[0]) * 1024 / 1e6)

    def seconds_for(self, method: str, path: str, body: object = None) -> float:
        """On a new connection."""
        began = time.perf_counter()
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        connection.request(method, path, None if body is None else json.dumps(body))
        response = connection.getresponse()
        assert response.read() and response.status == 200
        connection.close()
        return time.perf_counter() - began


def on_core(number: int) -> list[Word]:
    return ["taskset", "-c", str(sorted(os.sched_getaffinity(0))[number])]


@contextmanager
def serving(prefix: Iterable[Word] = ()) -> Iterator[Server]:
    command: list[Word] = [*prefix, PROGRAM, "--quiet", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            assert process.stdout is not None
            yield Server(process.pid, int(process.stdout.readline().rsplit(":", 1)[1]))
        finally:
            process.kill()


def write_requests(requests: Iterable[Request], path: Path) -> Path:
    lines = (f"{method}\t{route}\t{json.dumps(body)}" for method, route, body in requests)
    return write_lines(lines, path)


def wrk(server: Server, requests: Path, seconds: int) -> str:
    flags = ["-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--latency", "--timeout", "60s"]
    script: list[Word] = ["-s", ROOT / "bench/serving.lua"]
    command = [*on_core(1), "wrk", *flags, *script, f"http://127.0.0.1:{server.port}"]
    return subprocess.check_output([*command, "--", requests], encoding="utf-8")


def serve(work: Path) -> None:
    """Requests a second on one core, with wrk on the other, against the command line's rate."""
    texts = texts_in(topv2_test(work))
    lines = write_lines(texts, work / "texts.txt")
    requests = write_requests(
        (("POST", "/v1/parse", {"input": text}) for text in texts), work / "r"
    )
    shares = []
    with serving(on_core(0)) as server:
        for _ in range(ROUNDS):
            began = time.perf_counter()
            subprocess.run([*on_core(0), PROGRAM, "parse", lines, "-o", "/dev/null"], check=True)
            alone = len(texts) / (time.perf_counter() - began)
            report = wrk(server, requests, 6)
            assert "Non-2xx" not in report and "Socket errors" not in report, report
            rate = float(re.findall(r"Requests/sec:\s+(\S+)", report)[0])
            median, slow = re.findall(r"(?:50|99)%\s+(\S+s)\n", report)
            print(f"{rate:.0f} a second, median {median}, 99% {slow}; command line {alone:.0f}")
            shares.append(rate / alone)
    print(f"median share of the command line's rate: {statistics.median(shares):.0%}")


def serve_busy(work: Path) -> None:
    """Latency beside idle connections and a heavy request, and beside ordinary arrays."""
    texts = texts_in(topv2_test(work))
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    for idle, name, body in (
        (2000, "the heavy body", HEAVY),
        (10_000, "the heavy body", HEAVY),
        (2000, "arrays of 4,096", texts[:4096]),
    ):
        text = json.dumps(body).encode()
        request = b"POST /v1/parse HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s" % (len(text), text)
        with serving() as server, ExitStack() as stack:
            address = ("127.0.0.1", server.port)
            for _ in range(idle):
                stack.enter_context(socket.create_connection(address))
            health: list[float] = []
            lone: list[float] = []
            for sentence in texts[::80]:
                if body is not HEAVY or not lone:
                    # The array is sent anew each time, and its work is dropped with its connection.
                    busy = stack.enter_context(socket.create_connection(address))
                    busy.sendall(request)
                time.sleep(0.02)
                health.append(server.seconds_for("GET", "/healthz"))
                lone.append(server.seconds_for("POST", "/v1/parse", sentence))
                if body is not HEAVY:
                    assert busy.recv(12) == b"HTTP/1.1 200"
                    busy.close()
                    if len(lone) == 100:
                        break
            for route, seconds in (("/healthz", health), ("a sentence", lone)):
                median, slow = median_and_99th_ms(seconds)
                print(f"{idle} idle, {name}: {route} {median:.1f} ms, 99% {slow:.1f} ms")
            print(f"  {server.megabytes()} MB")


def mixed_requests(texts: list[str]) -> Iterator[Request]:
    for number, text in enumerate(texts):
        kind = number % 20
        contacts = {"recipient": [f"Ann {number}", f"Bob {number}"]}
        options = [{"n_best": 3}, {"only": ["music"]}, {"lists": contacts}, {"beam": 0}]
        if kind < len(options):
            yield "POST", "/v1/parse", {"input": text, "options": options[kind]}
        elif kind == 4:
            yield "POST", "/v1/parse", texts[number : number + 4]
        elif kind < 9:
            yield "POST", "/v1/validate", f"{{ music [ play {number} ] }}"
        elif kind < 13:
            yield "GET", ["/healthz", "/healthz", f"/{number}", "/metrics"][kind - 9], None
        else:
            yield "POST", "/v1/parse", {"id": number, "input": text}


def serve_memory(work: Path) -> None:
    """Resident memory over a million mixed requests, and after large answers."""
    texts = texts_in(topv2_test(work))
    requests = write_requests(mixed_requests(texts), work / "requests")
    with serving() as server:
        answered = 0
        while answered < 1_000_000:
            answered += int(re.findall(r"(\d+) requests in", wrk(server, requests, 15))[0])
            print(f"after {answered} requests: {server.megabytes()} MB", flush=True)
        large = [{"input": text, "options": {"n_best": 64}} for text in texts[:1000]]
        for repeat in range(1, 7):
            server.seconds_for("POST", "/v1/parse", large)
            time.sleep(2)
            print(f"after {repeat} large answers: {server.megabytes()} MB", flush=True)
