"""`espalier serve` under load, from a client that checks every answer."""

import asyncio
import itertools
import json
import re
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from program import PROGRAM, median_and_99th_ms, output_of, texts_in, topv2_test, write_records

CONNECTIONS = 64
SECONDS = 60
NOW = "2026-12-27T09:00"
# A request's bytes, and the command line's answer to it.
Exchange = tuple[bytes, bytes]
# Of each request, by its status.
Latencies = dict[int, list[float]]


def exchanges_for(work: Path) -> list[Exchange]:
    records = [{"id": n, "input": text} for n, text in enumerate(texts_in(topv2_test(work)))]
    source = write_records(records, work / "requests.jsonl")
    answers = output_of("parse", source, "--now", NOW).encode()
    head = b"POST /v1/parse HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
    bodies = (json.dumps(record | {"options": {"now": NOW}}).encode() for record in records)
    requests = (head % len(body) + body for body in bodies)
    return list(zip(requests, answers.splitlines(keepends=True), strict=True))


async def connection(port: int, exchanges: Iterator[Exchange], latencies: Latencies) -> None:
    """Asks again as soon as it is answered. A request's time includes any new connection."""
    head = b"Connection: close"
    end = time.perf_counter() + SECONDS
    while (began := time.perf_counter()) < end:
        if b"Connection: close" in head:
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
        request, expected = next(exchanges)
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(re.findall(rb"Content-Length: (\d+)", head)[0]))
        status = int(head.split(maxsplit=2)[1])
        latencies[status].append(time.perf_counter() - began)
        if status != 429 and (status, body) != (200, expected):
            sys.exit(f"{request!r} got {head + body!r}")
        if b"Connection: close" in head:
            writer.close()
    writer.close()


async def resident_megabytes(process: int) -> list[int]:
    samples = []
    for _ in range(SECONDS // 10):
        await asyncio.sleep(10)
        status = Path(f"/proc/{process}/status").read_text()
        samples.append(round(int(re.findall(r"VmRSS:\s+(\d+)", status)[0]) * 1024 / 1e6))
    return samples


async def load(process: int, port: int, exchanges: list[Exchange]) -> None:
    latencies: Latencies = defaultdict(list)
    endless = itertools.cycle(exchanges)
    memory = asyncio.create_task(resident_megabytes(process))
    await asyncio.gather(*(connection(port, endless, latencies) for _ in range(CONNECTIONS)))
    for status, times in sorted(latencies.items()):
        median, slow = median_and_99th_ms(times)
        print(
            f"  {status}: {len(times)} requests, {len(times) / SECONDS:.0f} a second;",
            f"median {median:.1f} ms, 99th percentile {slow:.1f} ms",
        )
    print("  MB resident, every 10 s:", *await memory)


def serve(work: Path) -> None:
    """A minute of 64 connections, with the usual queue and with one that overflows."""
    exchanges = exchanges_for(work)
    for flags in ([], ["--queue", "8"]):
        print("serve", *flags)
        command = [str(PROGRAM), "--quiet", "serve", "--port", "0", *flags]
        with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
            try:
                assert server.stdout is not None
                port = int(server.stdout.readline().rsplit(":", 1)[1])
                asyncio.run(load(server.pid, port, exchanges))
            finally:
                server.terminate()
