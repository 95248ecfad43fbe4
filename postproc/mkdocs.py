"""MkDocs plugin: `plugins: [postproc]` applies redirects.toml after each build."""

import logging
from pathlib import Path

from mkdocs.config import config_options
from mkdocs.config.base import Config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, event_priority

from postproc._plugin_support import apply_after_build

__all__ = ["Plugin"]

# MkDocs prints this logger's records, and counts its warnings under --strict.
_log = logging.getLogger("mkdocs.plugins.postproc")
_LEVELS = {"info": logging.INFO, "warning": logging.WARNING, "error": logging.ERROR}


class _Options(Config):  # type: ignore[no-untyped-call]
    config = config_options.Type(str, default="redirects.toml")


class Plugin(BasePlugin[_Options]):  # type: ignore[no-untyped-call]
    """The class that MkDocs loads."""

    def _config_file(self, config: MkDocsConfig) -> Path:
        return Path(config.config_file_path or "").parent / self.config.config

    # Last, so that pages which other plugins write count as targets, and a minifier cannot strip postproc's mark.
    @event_priority(-200)
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        file = self._config_file(config)
        entries = apply_after_build(Path(config.site_dir), file, config.site_url, "the plugin's `config` option")
        for entry in entries:
            _log.log(_LEVELS[entry.level], "%s", entry.text)
        if any(entry.level == "error" for entry in entries):
            raise PluginError("postproc: mend the errors above and build again")

    def on_serve(self, server: LiveReloadServer, /, *, config: MkDocsConfig, builder: object) -> LiveReloadServer:
        server.watch(str(self._config_file(config)))
        return server
