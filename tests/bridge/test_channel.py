"""Mirrors, certificates, proxies and the versions on offer, against a channel on localhost."""

import json
import re

import pytest
import rattler
import trustme

from pcaparity.bridge import private
from pcaparity.bridge.channel import Channel, without_credentials
from pcaparity.bridge.conda_settings import conda_forge
from pcaparity.bridge.connect import connect, connect_all
from pcaparity.errors import InputError, RError

OFFER = {"3.6": False, "4.9": True, "4.10": False}
UPSTREAM = rattler.Channel("conda-forge").base_url.rstrip("/")
HOST = UPSTREAM.removesuffix("/conda-forge")
PIXI = ".pixi/config.toml"


def offer():
    with Channel() as channel:
        return channel.offer


def test_the_versions_are_the_channels(cache, mirror, condarc, cli):
    condarc(f"channel_alias: {mirror.address}")
    rows = re.findall(r"^(\d\.\d+) +(\w+)", cli("r", "list", "--available").out, re.MULTILINE)
    assert rows == [("4.10", "trace"), ("4.9", "everything"), ("3.6", "trace")]
    with pytest.raises(InputError, match=r"R 5.0 is not on offer.*'3.6', '4.9' and '4.10'"):
        connect_all(["4.9", "5.0"])
    assert not [path for path in mirror.asked if path.endswith(".tar.bz2")]


def test_an_r_without_rpy2_is_no_default_and_says_what_it_can_do(cache, mirror, condarc, cli, monkeypatch):
    condarc(f"channel_alias: {mirror.address}")
    assert "Fetching R 4.9 from conda-forge's mirror http://127.0.0.1" in cli("r", "install").err
    (folder := private.PrivateR("4.10", rpy2=False).folder).mkdir()
    (folder / "pcaparity.json").write_text('{"version": "4.10", "packages": [], "rpy2": false}')
    with pytest.raises(RError, match=r"R 4.10 can run `trace`.*no rpy2 for R 4.10.*Use R 4.9"):
        connect("4.10")
    monkeypatch.setenv("PCAPARITY_OFFLINE", "1")
    with pytest.raises(RError, match=r"R 4.10 is installed without rpy2"):
        connect("4.10")
    assert "PCAPARITY_OFFLINE" in cli("r", "list", "--available").err


@pytest.mark.parametrize(
    ("name", "text"), [(".condarc", "channels: [bioconda, '{}']"), (PIXI, f"[mirrors]\n'{UPSTREAM}' = ['{{}}']")]
)
def test_credentials_reach_the_mirror_and_nothing_else(mirror, condarc, tmp_path, capsys, name, text):
    condarc(text.format(mirror.address.replace("//", "//anna:hush%401@") + "/hush2/t/hush3/conda-forge"), name)
    mirror.login = "anna:hush@1"
    with Channel() as channel:
        channel.fetch("R", ["r-base 4.9.*"], prefix := tmp_path / "R")
    assert (prefix / "r-base.txt").read_text() == "4.9.1"
    assert all(path.startswith("/hush2/t/hush3/conda-forge/") for path in mirror.asked)
    mirror.login = "anna:changed"
    with pytest.raises(RError, match=rf"(?s)mirror {mirror.address}\..*401") as refused:
        offer()
    kept = [path.read_text() for path in prefix.rglob("*") if path.is_file()]
    assert not re.search("hush|anna", " ".join([str(refused.value), *capsys.readouterr(), *kept]))


def test_a_folder_is_a_mirror(channel_folder, condarc):
    condarc(f"channels: ['{channel_folder}']")
    assert offer() == OFFER


def test_the_next_mirror_is_asked_if_one_fails(serve, condarc):
    closed, working = serve(), serve()
    closed.login = "someone else"
    condarc(f"mirrored_channels: {{conda-forge: ['{closed.address}/cf', '{working.address}/cf']}}")
    assert offer() == OFFER
    assert closed.asked


def test_a_sites_own_certificate_is_trusted_only_if_the_settings_name_it(serve, condarc, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(bundle := tmp_path / "site.pem")
    alias = f"channel_alias: {serve(authority.issue_cert('127.0.0.1')).address}\n"
    condarc(alias)
    with pytest.raises(RError, match="certificate"):
        offer()
    for setting in (bundle, "false"):
        condarc(f"{alias}ssl_verify: {setting}")
        assert offer() == OFFER


@pytest.mark.parametrize("place", ["condarc", "pixi", "variable", "no_proxy"])
def test_proxies(serve, condarc, monkeypatch, place):
    mirror, proxy = serve(), serve()
    in_condarc = f"proxy_servers: {{http: '{proxy.address}'}}" * (place in ("condarc", "no_proxy"))
    condarc(f"channel_alias: {mirror.address}\n{in_condarc}")
    if place == "pixi":
        condarc(f"[proxy-config]\nhttp = '{proxy.address}'", PIXI)
    if variable := {"variable": ("HTTP_PROXY", proxy.address), "no_proxy": ("NO_PROXY", "127.0.0.1")}.get(place):
        monkeypatch.setenv(*variable)
    assert offer() == OFFER
    assert (bool(mirror.asked), bool(proxy.asked)) == (place == "no_proxy", place != "no_proxy")


MINIFORGE = "channels: [conda-forge]\nmirrored_channels: {conda-forge: [https://a.test/cf, https://b.test/cf]}\n"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, []),
        ({".condarc": "# nothing\n"}, []),
        ({".condarc": "channels: [defaults, conda-forge, https://a.test/bioconda]\ncustom_channels:"}, []),
        ({".condarc": f"channels: [{UPSTREAM}/label/dev, {UPSTREAM}]"}, []),
        ({".condarc": "\ufeffchannel_alias: https://a.test/\r\n"}, ["a.test/conda-forge"]),
        ({".condarc": "channels: [https://a.test/$SITE/conda-forge-remote/]"}, ["a.test/lab/conda-forge-remote"]),
        ({".condarc": "custom_multichannels: {conda-forge: [https://a.test/cf]}"}, ["a.test/cf"]),
        ({".mambarc": MINIFORGE}, ["a.test/cf", "b.test/cf"]),
        ({".mambarc": MINIFORGE, ".condarc": "channel_alias: https://c.test"}, ["c.test/conda-forge"]),
        (
            {
                ".config/conda/condarc.d/site.yml": "custom_channels: {conda-forge: https://a.test/cloud}",
                ".condarc": "custom_channels: {bioconda: https://b.test}\nchannel_alias: https://c.test",
            },
            ["a.test/cloud/conda-forge"],
        ),
        (
            {
                ".conda/condarc": "channels: [https://a.test/conda-forge]",
                ".condarc": "channel: [https://b.test/conda-forge]",
            },
            ["b.test/conda-forge"],
        ),
        (
            {
                ".config/rattler/config.toml": f"[mirrors]\n'{HOST}' = ['https://a.test/all']",
                ".condarc": "channel_alias: https://b.test",
            },
            ["a.test/all/conda-forge"],
        ),
    ],
)
def test_which_setting_names_the_mirror(condarc, tmp_path, monkeypatch, files, expected):
    monkeypatch.setenv("SITE", "lab")
    for name, text in files.items():
        condarc(text, name)
    assert conda_forge(tmp_path).addresses == ([f"https://{address}/" for address in expected] or [f"{UPSTREAM}/"])


def test_variables_come_before_files(condarc, tmp_path, monkeypatch):
    condarc("channel_alias: https://a.test\nproxy_servers: {http: 'http://a.test', https: 'http://a.test'}")
    monkeypatch.setenv("CONDARC", str(condarc("channel_alias: https://b.test", "elsewhere")))
    assert conda_forge(tmp_path).name.endswith("https://b.test")
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", "https://token@c.test")
    monkeypatch.setenv("https_proxy", "http://c.test")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path))
    source = conda_forge(tmp_path)
    assert source.name.endswith("https://c.test")
    assert source.environment == {"HTTP_PROXY": "http://a.test", "SSL_CERT_DIR": str(tmp_path)}
    logins = json.loads(source.config.authentication_override_file.read_text())
    assert logins == {"c.test": {"BasicHTTP": {"username": "token", "password": ""}}}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (".condarc", "a: 1\nchannel_alias: https://anna:hush@a.test: [", r"\.condarc are not valid YAML, at line 2"),
        (".condarc", "https://anna:hush@a.test", "not lines of"),
        (".condarc", "channels: https://anna:hush@a.test", r"setting channels in .*\.condarc has the wrong form"),
        (".condarc", "channel_alias: https://anna:hush/1@a.test", "write / as %2F"),
        (".condarc", "channel_alias: https://anna:1#hush@a.test", "write / as %2F"),
        (".condarc", "channel_alias: https://anna:my hush@a.test", "write / as %2F"),
        (".condarc", "channel_alias: anna:hush@a.test", "Write it as https://"),
        (".condarc", "ssl_verify: ~/gone.pem", r"ssl_verify names the certificates .*gone\.pem"),
        (PIXI, "mirrors = https://anna:hush@a.test", r"config\.toml are not valid"),
    ],
)
def test_a_bad_setting_is_named_and_not_quoted(condarc, tmp_path, name, text, message):
    condarc(text, name)
    with pytest.raises(InputError, match=message) as refused:
        conda_forge(tmp_path)
    assert "hush" not in str(refused.value).replace(str(tmp_path), "")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("for url (https://u:p@ss@a.test:8/t/key/x.json?sig=key)", "for url (https://a.test:8)"),
        ("socks5h://u:p@[::1]:9 failed, and file:///data/conda", "socks5h://[::1]:9 failed, and file:///data/conda"),
    ],
)
def test_only_the_host_of_an_address_is_shown(text, shown):
    assert without_credentials(text) == shown
