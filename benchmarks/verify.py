"""Time `verify` on 5,000 rules at a loopback server that takes 50 ms, against what the limit for each host allows."""

import asyncio
import json
import os
import sys
import tempfile
import time
from pathlib import Path

from aiohttp import web
from measure import POSTPROC, write_files

from postproc._config.model import External

RULES, PAGES, DELAY = 5_000, 500, 0.05
PAGE = "<!doctype html><title>Page</title>" + "<p>Some text, and <a href='index.html'>a link</a>." * 400


async def main() -> None:
    redirects = {f"old/{n}.html": f"new/{n % PAGES}.html" for n in range(RULES)}
    pages = {"", "index.html", *redirects.values()}
    active = most = requests = 0

    async def answer(request: web.BaseRequest) -> web.Response:
        nonlocal active, most, requests
        requests += 1
        active += 1
        most = max(most, active)
        await asyncio.sleep(DELAY)
        active -= 1
        path = request.path[1:]
        if path in redirects:
            return web.Response(status=301, headers={"Location": f"/{redirects[path]}"})
        return web.Response(text=PAGE, content_type="text/html", status=200 if path in pages else 404)

    runner = web.ServerRunner(web.Server(answer, access_log=None))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    config = '[site]\nhost = "nginx"\nhost_file = "redirects.conf"\n[redirects]\n'
    config += "".join(f'"{old}" = "{new}"\n' for old, new in redirects.items())
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), {f"site/{name}": PAGE for name in pages if name} | {"redirects.toml": config})
        url = f"http://127.0.0.1:{runner.addresses[0][1]}/"
        command = [*POSTPROC, "verify", "site", "--url", url, "--format", "json"]
        start = time.perf_counter()
        process = await asyncio.create_subprocess_exec(
            *command, cwd=folder, env=os.environ | {"no_proxy": "*"}, stdout=asyncio.subprocess.PIPE
        )
        report = json.loads((await process.communicate())[0])
        seconds = time.perf_counter() - start
    await runner.cleanup()
    if report["findings"] or requests < RULES + PAGES:
        sys.exit("not every rule was found to work")
    # For the rules alone, so that each further request counts against postproc.
    floor = RULES / External().per_host * DELAY
    print(f"{requests:,} requests for {RULES:,} rules and {PAGES:,} targets, at most {most} at once")
    print(f"{seconds:.1f} s with start-up; the limit allows {floor:.1f} s; ratio {seconds / floor:.2f} (goal: 1.5)")


if __name__ == "__main__":
    asyncio.run(main())
