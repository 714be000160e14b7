"""The pytest plugin: the fixtures `r_pca` and `r_pca_case`. PYTEST_DONT_REWRITE

Every pytest run on the user's machine loads this file, so the rest of pcaparity is imported only on use.
"""

import hashlib
import re
import shlex
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import pytest

if TYPE_CHECKING:
    from pcaparity.checking.parametrized import PcaCase
    from pcaparity.records.replay import Mode, RPca, StoredAnswers

_FOLDER = "pca_records"
_KNOWN = "Known deviation from R."
_ANSWERS: pytest.StashKey[StoredAnswers] = pytest.StashKey()
_PASSED = pytest.StashKey[bool]()
_RECORDED = pytest.StashKey[set[Path]]()  # the test modules that have records
_REMARKS = pytest.StashKey[set[str]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("pcaparity")
    group.addoption("--pca-record", action="store_true", help="Ask live R, and store its answers beside the tests.")
    group.addoption("--pca-live", action="store_true", help="Check the stored answers against live R.")
    group.addoption("--pca-r", metavar="VERSION", help="The R to ask: a version such as 4.5, or system.")
    parser.addini("pca_known_deviations", "A file of the seeded cases that r_pca_case is known to fail.", type="paths")


def pytest_configure(config: pytest.Config) -> None:
    config.stash[_REMARKS] = set()
    if config.option.pca_record and config.option.pca_live:
        raise pytest.UsageError("--pca-record changes records and --pca-live checks them. Give only one.")
    if config.option.pca_r and not (config.option.pca_record or config.option.pca_live):
        raise pytest.UsageError("--pca-r chooses a live R. Give --pca-record or --pca-live too.")


@pytest.fixture
def r_pca(request: pytest.FixtureRequest) -> Iterator[RPca]:
    """R's prcomp, princomp, eigen_pca and your own scripts, replayed from records that `pytest --pca-record` stores."""
    from pcaparity.records.replay import RPca, StoredAnswers

    item, option = request.node, request.config.option
    remedy = f"pytest --pca-record {shlex.quote(str(request.config.cwd_relative_nodeid(item.nodeid)))}"

    def fail(cause: str) -> NoReturn:
        pytest.fail(f"{cause}\nTo store R's answer, run this and commit the file:\n    {remedy}", pytrace=False)

    mode: Mode = "record" if option.pca_record else "live" if option.pca_live else "replay"
    answers = item.stash[_ANSWERS] = StoredAnswers(_record_path(item), _test_name(item), mode, option.pca_r, fail)
    yield RPca(answers, item.path.parent, request.config.rootpath)
    if option.pca_record:
        answers.save(complete=item.stash.get(_PASSED, False))


@pytest.fixture
def r_pca_case(request: pytest.FixtureRequest) -> PcaCase:
    """Each seeded case that needs only center and scale: `.x`, `.center`, `.scale` and R's `.expected`."""
    from pcaparity.checking.cases import recorded_cases
    from pcaparity.checking.parametrized import PcaCase

    return PcaCase(recorded_cases()[request.param])


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "r_pca_case" not in metafunc.fixturenames:
        return
    from pcaparity.checking.cases import recorded_cases
    from pcaparity.checking.known import read_known

    files = metafunc.config.getini("pca_known_deviations")
    reasons = {name: reason for path in files for name, reason in read_known(path).items()}
    marks = {name: pytest.mark.xfail(reason=f"{_KNOWN} {reason}", strict=False) for name, reason in reasons.items()}
    names = [name for name, case in recorded_cases().items() if case.is_plain]
    metafunc.parametrize("r_pca_case", [pytest.param(name, marks=marks.get(name, ())) for name in names], indirect=True)


@pytest.hookimpl(tryfirst=True)  # before -k and -m take tests away
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """Find the record files whose tests are gone."""
    modules = {item.path for item in items}
    homes = {module.parent / _FOLDER for module in modules}
    folders = {home.with_name(f"{f.name}.py"): f for home in homes if home.is_dir() for f in home.iterdir()}
    config.stash[_RECORDED] = set(folders)
    whole = not config.getoption("lf", False) and not any("::" in argument for argument in config.args)
    wanted = {_record_path(item) for item in items if item.path in folders}
    for module, folder in folders.items():
        if not module.exists() or (whole and module in modules):
            orphans = set(folder.glob("*.json")) - wanted
            config.stash[_REMARKS].update(f"Unused record, whose test is gone: {path}" for path in orphans)


# This must wrap the hook that turns a pass into an xpass. It says `hookwrapper`, since pytest 7 refuses `wrapper`.
@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any]:
    report = (yield).get_result()
    if report.when == "call" and report.passed:
        item.stash[_PASSED] = True
        item.config.stash[_REMARKS].update(_remarks_on_passing(item, getattr(report, "wasxfail", "")))


def pytest_sessionfinish(session: pytest.Session) -> None:
    if hasattr(session.config, "workeroutput"):  # a pytest-xdist worker
        session.config.workeroutput["pcaparity"] = sorted(session.config.stash[_REMARKS])


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any) -> None:
    node.config.stash[_REMARKS].update(getattr(node, "workeroutput", {}).get("pcaparity", ()))


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    if remarks := config.stash[_REMARKS]:
        terminalreporter.section("pcaparity", yellow=True)
        terminalreporter.line("\n".join(sorted(remarks)))


def _remarks_on_passing(item: pytest.Item, expected_failure: str) -> Iterator[str]:
    if expected_failure.startswith(_KNOWN):
        from pcaparity.checking.known import now_passes

        yield f"Warning: {now_passes(item.nodeid)}"
    answers = item.stash.get(_ANSWERS, None)
    if answers is not None and answers.is_used:
        if not item.config.option.pca_record:
            calls = (record.question.call for record in answers.unused)
            yield from (f"Unused record, which --pca-record drops: {call} in {_record_path(item)}" for call in calls)
    elif item.path in item.config.stash.get(_RECORDED, ()) and _record_path(item).exists():
        yield f"Unused record, whose test no longer asks R: {_record_path(item)}"


def _test_name(item: pytest.Item) -> str:
    """Within its module, so that neither the root folder nor xdist's suffix to a node id matters."""
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    return ".".join([*classes, item.name])


def _record_path(item: pytest.Item) -> Path:
    """A name that is safe, and unique even where the file system ignores case."""
    name = _test_name(item)
    safe = re.sub(r"[^a-z0-9_.-]+", "-", name.lower()).strip("-")[:80]
    if safe != name:
        safe += "-" + hashlib.sha256(name.encode(errors="backslashreplace")).hexdigest()[:8]
    return item.path.parent / _FOLDER / item.path.stem / f"{safe}.json"
