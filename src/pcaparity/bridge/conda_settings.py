"""Where this user gets conda-forge's packages, as rattler's configuration.

Rattler reads its own files and pixi's, but not .condarc, so conda's and mamba's settings are translated.
A setting can hold a password, so no message here quotes one.
"""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies_environment

import yaml
from rattler import Channel, Config
from rattler.exceptions import ConfigError

from pcaparity.bridge.channel import without_credentials
from pcaparity.errors import InputError

_NAME = "conda-forge"
_UPSTREAM = Channel(_NAME).base_url
_KINDS: dict[str, type | tuple[type, ...]] = {
    **dict.fromkeys(("channels", "default_channels"), list),
    **dict.fromkeys(("custom_multichannels", "custom_channels", "mirrored_channels", "proxy_servers"), dict),
    "channel_alias": str,
    "ssl_verify": (str, bool),
}
_ALIASES = {"channel": "channels", "verify_ssl": "ssl_verify"}


@dataclass(frozen=True, repr=False)
class Source:
    """`addresses` are to be tried in turn. `environment` has the settings that rattler takes only from variables."""

    addresses: list[str]
    config: Config
    environment: Mapping[str, str]

    @property
    def name(self) -> str:
        """Fit for a message."""
        hosts = " or ".join(dict.fromkeys(map(without_credentials, self.addresses)))
        return _NAME if self.addresses == [_UPSTREAM] else f"{_NAME}'s mirror {hosts}"


def conda_forge(scratch: Path) -> Source:
    """`scratch` is a folder that only this user can read."""
    settings, config = _conda_settings(), _rattler_config()
    environment = _proxies(settings, config)
    match str(settings.get("ssl_verify", True)):
        case word if word.lower() in ("false", "no", "off", "0"):
            if config.tls_no_verify is None:
                config.set("tls-no-verify", "true")
        case word if word.lower() in ("true", "yes", "on", "1", "truststore", ""):
            if bundle := os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE"):
                environment |= _certificates(bundle, "REQUESTS_CA_BUNDLE or CURL_CA_BUNDLE")
        case path:
            environment |= _certificates(path, "The conda setting ssl_verify")
    addresses = _rattler_mirrors(config) or _conda_mirrors(settings) or [_UPSTREAM]
    # Each mirror is asked as a channel. Left to itself, rattler would send it the login of conda-forge's own host.
    config.set("mirrors", "{}")
    return Source(_logged_in(addresses, config, scratch), config, environment)


def _rattler_config() -> Config:
    files = [(path, is_shared) for path, is_shared in Config.config_search_paths("pixi") if path.is_file()]
    config = Config()
    for path, is_shared in files:
        try:
            config = config.merge(Config.load_from_locations([(path, is_shared)]))
        except ConfigError:
            raise InputError(f"The settings in {path} are not valid. Mend that file.") from None
    return config


def _rattler_mirrors(config: Config) -> list[str]:
    """They may be given for the channel or for its whole server."""
    mirrors = {f"{origin.rstrip('/')}/": addresses for origin, addresses in config.mirrors.items()}
    origin = max(filter(_UPSTREAM.startswith, mirrors), key=len, default="")
    return [f"{address.rstrip('/')}/{_UPSTREAM.removeprefix(origin)}" for address in mirrors.get(origin, ())]


def _conda_mirrors(settings: Mapping[str, Any]) -> list[str]:
    """From the most particular setting. Miniforge sets `mirrored_channels` by itself, so that comes last."""

    def addresses(entries: Any) -> list[str]:
        texts = [os.path.expandvars(str(entry)).rstrip("/") for entry in entries or ()]
        return [Path(text).as_uri() if Path(text).is_absolute() else text for text in texts]

    def entry(key: str) -> list[str]:
        value = settings.get(key, {}).get(_NAME)
        return addresses([value] if isinstance(value, str) else value)

    listed = addresses([*settings.get("channels", ()), *settings.get("default_channels", ())])
    choices = (
        [address for address in listed if "://" in address and _NAME in address.rpartition("/")[2]][:1],
        [address for address in entry("custom_multichannels") if "://" in address],
        [f"{server}/{_NAME}" for server in entry("custom_channels")],
        [f"{server}/{_NAME}" for server in addresses(filter(None, [settings.get("channel_alias")]))],
        entry("mirrored_channels"),
    )
    return [f"{address}/" for address in next(filter(None, choices), [])]


def _logged_in(addresses: list[str], config: Config, scratch: Path) -> list[str]:
    """The addresses without `user:password@`. That goes in a login file, which holds for its host alone."""
    bare, logins = [], {}
    for address in addresses:
        if address.startswith("file:"):
            bare.append(address)
            continue
        try:
            parts = urlsplit(address)
            is_valid = parts.hostname and parts.port != 0 and address.count("@") == parts.netloc.count("@")
        except ValueError:
            is_valid = False
        if not is_valid or len(address.split()) > 1:
            raise InputError(
                f"The address of {_NAME}'s mirror in your conda settings is not valid. Write it as https://HOST/PATH. "
                "In a password, write / as %2F, # as %23, ? as %3F and a space as %20."
            )
        if parts.username is not None:
            login = {"username": unquote(parts.username), "password": unquote(parts.password or "")}
            logins[parts.hostname] = {"BasicHTTP": login}
        bare.append(parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl())
    if logins:
        (file := scratch / "logins.json").write_text(json.dumps(logins), encoding="utf-8")
        config.set("authentication-override-file", json.dumps(str(file)))
    return bare


def _certificates(path: str, setting: str) -> dict[str, str]:
    place = Path(os.path.expandvars(path)).expanduser()
    if not place.exists():
        raise InputError(f"{setting} names the certificates {place}, which are not there. Mend it or unset it.")
    return {"SSL_CERT_DIR" if place.is_dir() else "SSL_CERT_FILE": str(place)}


def _proxies(settings: Mapping[str, Any], config: Config) -> dict[str, str]:
    """As variables, so that NO_PROXY holds for them. Those that are set already, or are in rattler's files, win."""
    if config.proxy_http or config.proxy_https:
        return {}
    given, taken = settings.get("proxy_servers", {}), getproxies_environment()
    schemes = (scheme for scheme in ("http", "https") if given.get(scheme) and scheme not in taken)
    return {f"{scheme.upper()}_PROXY": os.path.expandvars(str(given[scheme])) for scheme in schemes}


def _conda_settings() -> dict[str, Any]:
    """Merged as conda merges them: a later source wins, and goes to the front of a list."""
    variables = {key: text for key in _KINDS if (text := os.environ.get(f"CONDA_{key.upper()}"))}
    given = {key: text.split(",") if _KINDS[key] is list else text for key, text in variables.items()}
    merged: dict[str, Any] = {}
    for settings in (*map(_read, _condarc_files()), {k: v for k, v in given.items() if _KINDS[k] is not dict}):
        for key, value in settings.items():
            if isinstance(value, dict):
                value = merged.get(key, {}) | value
            merged[key] = value + merged.get(key, []) if isinstance(value, list) else value
    return merged


def _condarc_files() -> Iterator[Path]:
    """Those that exist, from the least important to the most."""
    variable, home = os.environ.get, Path("~").expanduser()
    system = ["C:/ProgramData/conda"] if os.name == "nt" else ["/etc/conda", "/var/lib/conda"]
    root = variable("CONDA_ROOT") or ((program := variable("CONDA_EXE")) and Path(program).parent.parent)
    settings = Path(variable("XDG_CONFIG_HOME") or home / ".config", "conda")

    def within(*folders: str | Path | None) -> list[Path]:
        names = (".condarc", "condarc", "condarc.d", ".mambarc")
        return [Path(folder, name) for folder in folders if folder for name in names]

    for place in (
        *within(*system, root, variable("MAMBA_ROOT_PREFIX"), settings, home / ".config" / "conda", home / ".conda"),
        *(home / ".condarc", home / ".mambarc"),
        *within(variable("CONDA_PREFIX")),
        *(Path(file).expanduser() for file in (variable("CONDARC"), variable("MAMBARC")) if file),
    ):
        # Unlike Path's methods, these take a folder that may not be entered for one that is not there.
        files = sorted(place.glob("*.y*ml")) if os.path.isdir(place) else [place]  # noqa: PTH112
        yield from filter(os.path.isfile, files)


def _read(path: Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(path.read_bytes()) or {}
    except OSError as error:
        raise InputError(f"Cannot read the conda settings in {path}: {error.strerror}.") from None
    except yaml.YAMLError as error:
        line = f", at line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise InputError(f"The conda settings in {path} are not valid YAML{line}. Mend that file.") from None
    if not isinstance(content, dict):
        raise InputError(f"The conda settings in {path} are not lines of `name: value`. Mend that file.")
    named = {_ALIASES.get(key, key): value for key, value in content.items() if value is not None}
    settings = {key: str(value) if type(value) is int else value for key, value in named.items() if key in _KINDS}
    for key, value in settings.items():
        if not isinstance(value, _KINDS[key]):
            raise InputError(f"The conda setting {key} in {path} has the wrong form. See `conda config --describe`.")
    return settings
