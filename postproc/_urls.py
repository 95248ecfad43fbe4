"""URLs: parsing, joining and spelling. No other module splits one."""

import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, unquote

import can_ada

from postproc import _limits

INDEX_FILE = "index.html"
NOT_FOUND_FILE = "404.html"
PAGE_EXTENSIONS = (".html", ".htm")
COMPRESSED_ENDINGS = (".gz", ".br", ".zst")
DOWNLOAD_EXTENSIONS = frozenset(
    """7z apk atom bz2 csv deb dmg doc docx epub exe gz ics ipynb iso jar mobi msi odp ods odt pdf ppt pptx ps rar rpm
    rss rtf tar tgz tsv whl xls xlsx xz zip zst""".split()  # noqa: SIM905
)
FILE_EXTENSIONS = DOWNLOAD_EXTENSIONS | frozenset(
    """asc avif bmp css eot gif ico inv jpeg jpg js json m4a map md mjs mov mp3 mp4 ogg otf png ps1 py rst sh sig svg
    tif tiff toml ttf txt wasm wav webm webmanifest webp woff woff2 xml xsd yaml yml""".split()  # noqa: SIM905
)

_NO_ORIGIN = "https://site.invalid"
_ABSOLUTE = re.compile(r"[/\\]{2}|[a-z][a-z0-9+.-]*://|(?:https?|mailto|tel|sms|xmpp|news|urn):", re.I | re.A)
_NOT_RELATIVE = re.compile(r"[/\\#?]|[a-z][a-z0-9+.-]*:|\Z", re.I | re.A)
_LOCAL = re.compile(
    r"file:|https?://(?:[^/]*@)?(?:(?:[^/:]*\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\])(?::\d+)?/"
)
_UNSAFE_SCHEME = re.compile(r"(javascript|vbscript|data|blob|file):", re.I | re.A)
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_RESERVED = re.compile(r"[%#?*{}\\\x00-\x1f\x7f\udc80-\udcff]|^ | $")
_SERVER_PAGE = re.compile(r"(?:((?<![^/])default\.aspx?)|\.(?:php|aspx?|jsp|shtml))\Z", re.IGNORECASE)
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³]", re.IGNORECASE)
# UTF-8 cannot spell these.
SURROGATE = re.compile("[\ud800-\udfff]")


class BadUrlError(ValueError):
    """Text that cannot be used as a URL, with a hint if there is one."""

    def __init__(self, message: str, hint: str | None = None) -> None:
        super().__init__(message)
        self.hint = hint


class Url(NamedTuple):
    """A URL in the site, as a decoded path from its root; or an external one, with `path` as written.

    An external path that starts with `../` lies above the root of a site whose address is unknown.
    """

    path: str
    query: str = ""
    fragment: str = ""
    external: bool = False

    def __str__(self) -> str:
        """The spelling for reports, which can be pasted into a rule."""
        if self.external:
            return self.path + _suffix(self.query, self.fragment)
        return (readable(self.path) or "/") + _suffix(self.query, readable(decode(self.fragment)))

    @property
    def suffix(self) -> str:
        return _suffix(encode_loosely(self.query), encode_loosely(self.fragment))

    @property
    def above_root(self) -> bool:
        return self.external and self.path.startswith("../")


def _suffix(query: str, fragment: str) -> str:
    return (f"?{query}" if query else "") + (f"#{fragment}" if fragment else "")


def decode(text: str) -> str:
    # Surrogates stand for bytes that are not UTF-8, as they do in a directory listing.
    return unquote(text, errors="surrogateescape") if "%" in text else text


def encode(text: str, keep: str = "/!$&()*+,;=@:") -> str:
    return quote(text, safe=keep, errors="surrogateescape")


def encode_loosely(text: str) -> str:
    """Make text that is already a URL safe to embed, without changing what it means."""
    return text and encode(text, keep="/!$&'()*+,;=@:%?#[]")


def readable(text: str) -> str:
    """Escape only what a rule would misread."""
    return _RESERVED.sub(lambda match: encode(match[0], keep=""), text)


def split(text: str) -> tuple[str, str, str]:
    rest, _, fragment = text.partition("#")
    path, _, query = rest.partition("?")
    return path, query, fragment


def parameters(query: str) -> frozenset[tuple[str, str]]:
    """The decoded names and values, as a browser reads them: `+` is a space, and `a` is `a=`."""
    return frozenset(parse_qsl(query, keep_blank_values=True, errors="surrogateescape"))


def query_of(pairs: Iterable[tuple[str, str]]) -> str:
    """The way back from `parameters`, in order."""
    encoded = ((encode(name, keep="/:,@"), encode(value, keep="/:,@")) for name, value in sorted(pairs))
    return "&".join(f"{name}={value}" if value or not name else name for name, value in encoded)


def normal_query(query: str) -> str:
    """One spelling for all the queries that have the same parameters."""
    return query and query_of(parameters(query))


def url_key(url: Url) -> str:
    """A path and its query as one string. A decoded path can hold `?`, so they are joined by NUL."""
    query = normal_query(url.query)
    return f"{url.path}\0{query}" if query else url.path


def url_from_key(key: str) -> Url:
    path, _, query = key.partition("\0")
    return Url(path, query)


def extension(path: str) -> str:
    _, dot, ending = path.rpartition("/")[2].rpartition(".")
    return ending.lower() if dot else ""


def is_page(path: str) -> bool:
    return path.endswith(".html") or path[-5:].lower().endswith(PAGE_EXTENSIONS)


def is_script(path: str) -> bool:
    """Whether a server runs this file, so that its query may choose the page."""
    return extension(path) in ("php", "asp", "aspx", "jsp", "cgi")


def as_html(path: str) -> str:
    """`about.html` for `about.php`: the name that a page which a server ran would have on a static site."""
    found = None if is_page(path) else _SERVER_PAGE.search(path)
    return path[: found.start()] + ("index.html" if found[1] else ".html") if found else path


def is_compressed_copy(path: str) -> bool:
    """Whether a server sends this file in place of a page or an asset, as it does `style.css.gz`."""
    if not path.lower().endswith(COMPRESSED_ENDINGS):
        return False
    original = path.rpartition(".")[0]
    return is_page(original) or extension(original) in FILE_EXTENSIONS - DOWNLOAD_EXTENSIONS


def folder_of(path: str) -> str:
    """The folder with its final slash; empty at the root."""
    return path[: path.rfind("/") + 1]


def folders_above(path: str) -> list[str]:
    """`a/b/c` gives `a` and `a/b`."""
    return [path[: match.start()] for match in re.finditer("/", path)]


def is_index(path: str) -> bool:
    return path == INDEX_FILE or path.endswith("/" + INDEX_FILE)


def file_for(path: str) -> str:
    """The file that stands for a redirect's source."""
    if not path or path.endswith("/"):
        return path + INDEX_FILE
    return path if is_page(path) or extension(path) in FILE_EXTENSIONS else f"{path}/{INDEX_FILE}"


def paths_for(file: str) -> list[str]:
    """The other way round: the paths that mean this file on every host, the longest first."""
    if not is_index(file):
        return [file]
    folder = folder_of(file)
    return [file, folder, folder[:-1]] if folder else [file, ""]


def page_stem(path: str) -> str:
    """`guide` for `guide/`, `guide.html` and `guide/index.html`."""
    if is_index(path):
        return folder_of(path)[:-1]
    return path.rpartition(".")[0] if is_page(path) else path.removesuffix("/")


class Place(NamedTuple):
    """A destination. Two URLs reach the same place if these are equal."""

    # The file, or the address on another site.
    file: str
    query: str
    fragment: str


def place_of(url: Url, file: str | None = None) -> Place:
    """`file` is the one that the host serves for the URL. Where that is not known, the URL's spelling decides."""
    return Place(file or (url.path if url.external else file_for(url.path)), decode(url.query), decode(url.fragment))


def path_fault(file: str) -> str | None:
    """Why no file can have this path, if none can."""
    names = file.encode(errors="surrogateescape").split(b"/")
    if _CONTROL.search(file) or "\\" in file:
        return "holds a control character or a backslash"
    if any(name in (b"", b".", b"..") for name in names):
        return "has an empty, `.` or `..` part"
    if max(map(len, names)) > _limits.NAME_BYTES or sum(map(len, names)) + len(names) > _limits.PATH_BYTES:
        return f"is over the limit of {_limits.NAME_BYTES} bytes for a name or {_limits.PATH_BYTES:,} for a path"
    return None


def windows_path_fault(file: str) -> str | None:
    """Why Windows would take this path for a drive, a device, a hidden stream or another file, if it would."""
    for name in file.split("/"):
        if character := re.search(r'[<>:"|?*]', name):
            return f"holds `{character[0]}`, which Windows does not allow in a name"
        if _WINDOWS_DEVICE.fullmatch(name.partition(".")[0].rstrip(" ")):
            return f"holds the name {name}, which is a device on Windows"
        if name.endswith((".", " ")):
            return "has a name that ends in a dot or a space, which Windows drops"
    return None


def way_to_root(file: str) -> str:
    return "../" * file.count("/") or "./"


def relative_href(page: str, target: Url) -> str:
    """The link from the file `page` to `target`."""
    if target.external:
        climb = "../" * page.count("/") if target.above_root else ""
        return climb + encode_loosely(target.path) + target.suffix
    here, there = page.split("/")[:-1], target.path.split("/")
    shared = 0
    while shared < min(len(here), len(there) - 1) and here[shared] == there[shared]:
        shared += 1
    href = "../" * (len(here) - shared) + encode("/".join(there[shared:]))
    if not href or ":" in href.partition("/")[0]:
        href = "./" + href
    return href + target.suffix


def url_of(text: str) -> Url:
    """The way back from `str(url)`."""
    path, query, fragment = split(text)
    if is_absolute(text) or text.startswith("../"):
        return Url(path, query, fragment, external=True)
    return Url(decode(path).removeprefix("/"), query, fragment)


def external_url(address: str) -> Url:
    return Url(*split(address), external=True)


def is_absolute(text: str) -> bool:
    return _ABSOLUTE.match(text) is not None


def is_relative(text: str) -> bool:
    """Whether a link starts at the folder of the page that has it."""
    return _NOT_RELATIVE.match(text.strip()) is None


def is_local_address(address: str) -> bool:
    """Whether an address that `join` made leads to the reader's own machine."""
    return _LOCAL.match(address) is not None


def is_web(url: Url) -> bool:
    return url.external and url.path.lower().startswith(("http://", "https://", "//"))


def is_web_address(name: object) -> bool:
    """Whether this is a full http or https URL, and not a file's name or another kind of URL."""
    return isinstance(name, str) and name.lstrip().lower().startswith(("http://", "https://"))


def has_credentials(text: str) -> bool:
    return re.match(r"[^/]*//[^/]*@", text) is not None


def join(base: str, reference: str) -> str | None:
    """The address that a browser makes of a reference, or None if it is not a URL."""
    try:
        return (can_ada.parse(base) + reference).href
    except (ValueError, TypeError):
        return None


def join_all(base: str, references: Iterable[str]) -> list[str]:
    """`join` for many references from one address. It raises ValueError if one is not a URL."""
    return [url.href for url in map(can_ada.parse(base).__add__, references)]


def document_address(address: str, base_href: str | None) -> str:
    """The address that the links of the page at `address` start from."""
    if base_href is None or base_href.strip().lower().startswith(("data:", "javascript:")):
        return address
    return join(address, base_href) or address


def origin_of(address: str) -> str:
    return can_ada.parse(address).origin


def on_origin(origin: str, address: str) -> str:
    """The address's path and query at another origin."""
    url = can_ada.parse(address)
    return f"{origin}/{url.pathname.removeprefix('/')}{url.search}"


def hostname_of(address: str) -> str:
    return can_ada.parse(address).hostname


class Base(NamedTuple):
    """Where the site is served. Unless `base_url` names the origin, it is one that nothing can name."""

    origin: str = _NO_ORIGIN
    path: str = "/"

    @classmethod
    def parse(cls, text: str) -> "Base":
        """A full address, or only the path of one."""
        text = text.strip()
        address = _NO_ORIGIN + text if text.startswith("/") and not is_absolute(text) else text
        if not is_web_address(address) or not can_ada.can_parse(address):
            hint = "write it in full, as in https://example.org/docs/, or give only the path, as in /docs/"
            raise BadUrlError(f"{text!r} is not a web address", hint)
        url = can_ada.parse(address)
        if url.search or url.hash:
            raise BadUrlError(f"{text!r} has a query or a fragment", "give only the address of the site's root")
        return cls(url.origin, decode(url.pathname).removesuffix(INDEX_FILE).rstrip("/") + "/")

    @property
    def known(self) -> bool:
        """Whether the origin is known."""
        return self.origin != _NO_ORIGIN

    @property
    def shown(self) -> str:
        """The site's address as `base_url` would give it."""
        return self.address().removeprefix(_NO_ORIGIN)

    def outside_address(self, url: Url) -> str:
        """An external URL's address without its query. One above the root of an unknown origin starts with `/`."""
        return (join(self.address(), url.path) or "").removeprefix(_NO_ORIGIN) if url.above_root else url.path

    def address(self, path: str = "") -> str:
        return self.origin + encode(self.path + path)

    def folder_in(self, outer: "Base") -> str | None:
        """The path from the root of `outer` to this root, if this one lies there. http and https are one address."""
        url = outer.classify(self.address())
        return None if url.external else url.path

    def classify(self, address: str) -> Url:
        """Turn an address that `join` made into a URL of the site, or an external one."""
        path, query, fragment = split(address)
        scheme, _, rest = path.partition("://")
        host, _, rest = rest.partition("/")
        if scheme in ("http", "https") and host.rpartition("@")[2] == self.origin.partition("://")[2]:
            decoded = "/" + decode(rest)
            if (decoded + "/").startswith(self.path):
                return Url(decoded[len(self.path) :], query, fragment)
            if not self.known:
                path = "../" * (self.path.count("/") - 1) + rest
        return Url(path, query, fragment, external=True)

    def follow(self, page: str, reference: str, base_href: str | None = None) -> Url | None:
        """Where a browser goes for a reference in the page at the path `page`."""
        address = join(self.document_address(page, base_href), reference)
        return None if address is None else self.classify(address)

    def document_address(self, page: str, base_href: str | None) -> str:
        return document_address(self.address(page), base_href)

    def read(self, text: str, page: str = "") -> Url:
        """A URL as a rule spells it: from the site's root, or from the file `page` after `./` or `../`."""
        text = text.strip()
        if len(text) > _limits.URL_CHARACTERS:
            raise BadUrlError(f"this URL is over the limit of {_limits.URL_CHARACTERS:,} characters")
        if _CONTROL.search(text):
            raise BadUrlError("this URL holds a control character", "in double quotes, TOML reads \\ as an escape")
        if unsafe := _UNSAFE_SCHEME.match(text):
            raise BadUrlError(f"a redirect cannot use {unsafe[0].lower()} URLs", "name a page or an https:// address")
        path, query, fragment = split(text)
        if is_absolute(text):
            address = join("x:/" if ":" in path[:6] else self.origin, text)
            if address is None:
                raise BadUrlError(f"{text} is not a valid URL")
            inside = self.classify(address)
            return Url(path, query, fragment, external=True) if inside.external else inside._replace(query=query)
        path = decode(path.replace("\\", "/"))
        if not path:
            return Url(page, query, fragment)
        if (path + "/").startswith(("./", "../")):
            path = folder_of(page) + path
        slash = "/" if path.endswith(("/", "/.", "/..")) or path in (".", "..") else ""
        path = (posixpath.normpath(path.lstrip("/")) + slash).removeprefix("./")
        if not path.startswith("../"):
            return Url(path, query, fragment)
        if self.known:
            return self.classify((join(self.address(), encode(path)) or "") + _suffix(query, fragment))
        return Url(encode(path), query, fragment, external=True)
