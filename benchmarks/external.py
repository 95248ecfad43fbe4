"""Time `check --external` on 2,000 URLs at 20 loopback servers, against what the limit for each host allows."""

import asyncio
import json
import os
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from aiohttp import web
from measure import POSTPROC, write_files

from postproc._config.model import External

SERVERS, URLS_EACH, DELAY = 20, 100, 0.1


async def main() -> None:
    active, most, asked = Counter(), Counter(), Counter()
    arrivals = []

    async def answer(request: web.BaseRequest) -> web.Response:
        arrivals.append(time.perf_counter())
        asked[request.url] += 1
        active[request.host] += 1
        most[request.host] = max(most[request.host], active[request.host])
        await asyncio.sleep(DELAY)
        active[request.host] -= 1
        # With a length, as static servers give, so that connections are kept open.
        return web.Response(text="ok")

    runner = web.ServerRunner(web.Server(answer, access_log=None))
    await runner.setup()
    for _ in range(SERVERS):
        await web.TCPSite(runner, "127.0.0.1", 0).start()
    pages = {
        f"site/{port}.html": "".join(f'<a href="http://{host}:{port}/{n}">link</a>' for n in range(URLS_EACH))
        for host, port in runner.addresses
    }
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), pages | {"redirects.toml": "[external]\nallow_private = true\n"})
        command = [*POSTPROC, "check", "site", "--external", "--format", "json"]
        start = time.perf_counter()
        process = await asyncio.create_subprocess_exec(
            *command, cwd=folder, env=os.environ | {"no_proxy": "*"}, stdout=asyncio.subprocess.PIPE
        )
        report = json.loads((await process.communicate())[0])
        seconds = time.perf_counter() - start
    await runner.cleanup()
    if report["findings"] or len(asked) != SERVERS * URLS_EACH:
        sys.exit("not every URL was found to work")
    floor = URLS_EACH / External().per_host * DELAY
    print(f"{asked.total():,} requests for {len(asked):,} URLs, at most {max(most.values())} at once on a host")
    print(f"{seconds:.2f} s with start-up; the limit allows {floor:.2f} s; ratio {seconds / floor:.2f} (goal: 1.5)")
    print(f"from the first request to the last answer: ratio {(arrivals[-1] + DELAY - arrivals[0]) / floor:.2f}")


if __name__ == "__main__":
    asyncio.run(main())
