"""Distinct remote URLs in, verdicts out."""

import asyncio
import re
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice, takewhile
from typing import NamedTuple

from yarl import URL

from postproc._config.model import External
from postproc._external.addresses import Network, fixed_addresses
from postproc._external.cache import Success, read_cache, write_cache
from postproc._external.client import Answer, Client, Fault
from postproc._external.environment import Headers
from postproc._external.verdict import Outcome, Verdict
from postproc._site.page import Page
from postproc._urls import encode, hostname_of, join, split
from postproc._workers import Progress, no_progress

MOST_REDIRECTS = 10
_PERMANENT = (301, 308)
_REDIRECTS = (*_PERMANENT, 302, 303, 307)
_WITNESSES = 5

# Addresses as `join` spells them, without a fragment; and for each, the fragments to look for.
Wanted = Mapping[str, Collection[str]]


class _Hop(NamedTuple):
    status: int
    to: str


class _Trip(NamedTuple):
    hops: list[_Hop]
    last: Answer


def verify(
    wanted: Wanted,
    settings: External,
    ignored: Callable[[str], bool] | None = None,
    network: Network | None = None,
    progress: Progress = no_progress,
) -> dict[str, Verdict]:
    """Ask about every address that the cache cannot vouch for. A redirect to an `ignored` one is not followed."""
    now = time.time()
    cache = read_cache(settings, now)
    known = {
        address: Verdict(Outcome.WORKS, hops=success.hops, moved_to=success.moved_to)
        for address, fragments in wanted.items()
        if (success := cache.get(address)) and set(fragments) <= set(success.fragments)
    }
    rest = {address: fragments for address, fragments in wanted.items() if address not in known}

    async def run() -> dict[str, Verdict]:
        return await _Run(settings, ignored, network or Network()).verdicts(rest, known, progress)

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        in_loop = False
    else:
        in_loop = True
    if in_loop:  # A notebook, say, whose own loop cannot be entered twice.
        with ThreadPoolExecutor(1) as thread:
            fresh = thread.submit(lambda: asyncio.run(run())).result()
    else:
        fresh = asyncio.run(run())
    for address, verdict in fresh.items():
        if verdict.outcome is Outcome.WORKS and not verdict.reason:
            found = tuple(sorted(set(wanted[address]) - verdict.missing))
            cache[address] = Success(now, verdict.hops, verdict.moved_to, found)
        else:
            cache.pop(address, None)
    write_cache(settings, cache)
    return known | fresh


def _lacks(page: Page, fragment: str) -> bool:
    # Code forges prefix the ids in a rendered README, and let a script find them, as it does lines and `key=value`.
    scripted = re.fullmatch(r"L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?|.*=.*", fragment)
    return not (scripted or page.has_anchor(fragment) or page.has_anchor(f"user-content-{fragment}"))


class _Run:
    def __init__(self, settings: External, ignored: Callable[[str], bool] | None, network: Network) -> None:
        self._ignored = ignored
        self._headers = Headers(settings.headers)
        self._client = Client(settings, network)
        self._asked: dict[tuple[str, URL, bool, bool], asyncio.Task[Answer]] = {}

    async def verdicts(self, wanted: Wanted, cached: Iterable[str], progress: Progress) -> dict[str, Verdict]:
        done = count(1)

        async def visit(address: str) -> _Trip:
            trip = await self._visit(address, bool(wanted[address]))
            progress("asking other sites", next(done), len(wanted))
            return trip

        try:
            trips = await asyncio.gather(*map(visit, wanted))
            if any(trip.last.fault is Fault.UNKNOWN_HOST for trip in trips) and not self._client.names.any_resolved:
                # A warm cache leaves only the dead names to ask about, which looks just like having no network.
                names = (name for name in dict.fromkeys(map(hostname_of, cached)) if fixed_addresses(name) is None)
                await asyncio.gather(*map(self._client.names.addresses, islice(names, _WITNESSES)))
        finally:
            for task in self._asked.values():
                task.cancel()
            await self._client.close()
        return {
            address: self._judge(address, trip, wanted[address]) for address, trip in zip(wanted, trips, strict=True)
        }

    async def _visit(self, address: str, read: bool) -> _Trip:
        if not read:
            trip = await self._follow("HEAD", address, read)
            if 200 <= trip.last.status < 300:
                return trip
        # From the start, since some servers redirect HEAD to an error page.
        return await self._follow("GET", address, read)

    async def _follow(self, method: str, link: str, read: bool) -> _Trip:
        hops: list[_Hop] = []
        address = link
        while len(hops) <= MOST_REDIRECTS:
            answer = await self._ask(method, address, link, read)
            if answer.status not in _REDIRECTS or answer.location is None:
                return _Trip(hops, answer)
            # Bytes that are not UTF-8 arrive as surrogates, and go back as they came.
            target = join(address, re.sub(r"[\udc80-\udcff]", lambda byte: encode(byte[0]), answer.location))
            if target is None or not target.startswith(("http://", "https://")):
                return _Trip(hops, Answer("redirects to something that is not a web address", fault=Fault.UNUSABLE))
            hops.append(_Hop(answer.status, target))
            if self._ignored and self._ignored(target):
                return _Trip(hops, Answer("is ignored", 200, Fault.REFUSED))
            address = target
        # Not an error: a site that insists on cookies looks like this too.
        return _Trip([], Answer(f"redirects in a loop, or more than {MOST_REDIRECTS} times", fault=Fault.UNUSABLE))

    async def _ask(self, method: str, address: str, link: str, read: bool) -> Answer:
        try:
            # The guard must judge the very host that aiohttp will connect to, so both read this one object.
            url = URL(address, encoded=True).with_fragment(None)
            headers = self._headers.for_url(url, URL(link, encoded=True))
        except ValueError:
            return Answer("cannot be requested as it is written", fault=Fault.REFUSED)
        key = (method, url, bool(headers), read)
        if key not in self._asked:
            given = {name: value for name, value in headers.items() if value}
            self._asked[key] = asyncio.create_task(self._client.ask(method, url, given, read=read))
        answer = await self._asked[key]
        if answer.status >= 400 and (unset := [name for name, value in headers.items() if not value]):
            # A fork's pull request gets no secrets, and private pages often answer 404 to strangers.
            hint = f"set the environment variable that [external.headers] names for {unset[0]}"
            return Answer(f"{answer.reason} without its {unset[0]} header", fault=Fault.UNUSABLE, help=hint)
        return answer

    def _judge(self, address: str, trip: _Trip, fragments: Collection[str]) -> Verdict:
        last = trip.last
        hops = tuple(self._headers.conceal(hop.to) for hop in trip.hops)
        if 200 <= last.status < 300:
            permanent = len(list(takewhile(lambda hop: hop.status in _PERMANENT, trip.hops)))
            # A redirect's own fragment replaces the link's.
            page = None if any(split(hop.to)[2] for hop in trip.hops) else last.page
            missing = frozenset(name for name in fragments if page and _lacks(page, name))
            moved_to = hops[permanent - 1] if permanent else None
            return Verdict(Outcome.WORKS, last.reason if last.fault else "", None, hops, moved_to, missing)
        outcome = Outcome.GONE if last.status in (404, 410) else Outcome.UNVERIFIED
        unknown = last.fault is Fault.UNKNOWN_HOST
        # Without a network some systems deny every name, so a denial counts only once another name has resolved.
        if unknown and (
            self._client.names.any_resolved
            or fixed_addresses(hostname_of(trip.hops[-1].to if hops else address)) is not None
        ):
            outcome = Outcome.GONE
        elif (unknown or last.fault is Fault.UNREACHABLE) and not self._client.reached_network:
            outcome = Outcome.OFFLINE
        return Verdict(outcome, self._headers.conceal(last.reason), last.help, hops)
