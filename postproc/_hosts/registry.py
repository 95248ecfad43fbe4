"""Every host, by the name that `[site] host` gives it."""

from importlib import import_module

from postproc._hosts.model import Host

# Each has a module of the same name, which defines `HOST`.
HOST_NAMES = (
    "plain",
    "github-pages",
    "gitlab-pages",
    "netlify",
    "cloudflare",
    "vercel",
    "firebase",
    "azure",
    "s3",
    "readthedocs",
    "nginx",
    "apache",
    "caddy",
)


def host_named(name: str) -> Host:
    """Imported on first use, since start-up is much of a small site's time."""
    host: Host = import_module(f"postproc._hosts.{name.replace('-', '_')}").HOST
    return host


def all_hosts() -> list[Host]:
    return [host_named(name) for name in HOST_NAMES]
