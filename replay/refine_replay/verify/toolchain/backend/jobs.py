"""The toolchain's jobs for a backend: whether it starts and stays up, its create probes and its scenarios."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from refine_replay.model.verdicts import Finding
from refine_replay.verify.backend_runs import BackendRun
from refine_replay.verify.sandbox import CannotRun
from refine_replay.verify.toolchain.backend.operations import Operation, declared_operations, operation_at
from refine_replay.verify.toolchain.backend.probes import Prober
from refine_replay.verify.toolchain.backend.routes import operations_in_source
from refine_replay.verify.toolchain.backend.running import Crash, Request, running
from refine_replay.verify.toolchain.backend.scenario_files import Scenario
from refine_replay.verify.toolchain.backend.scenarios import replay
from refine_replay.verify.toolchain.backend.servers import Server, servers_of
from refine_replay.verify.toolchain.workspace import Job, Outcome, Workspace

WATCHED_SECONDS = 3.0


def backend_jobs(workspace: Workspace, probe: bool, scenarios: Sequence[Scenario]) -> Iterator[Job]:
    servers = servers_of(workspace)
    if not servers and (probe or scenarios):
        yield Job("probe", "", _no_backend)
    routes = (
        {server: operations_in_source(workspace, server) for server in servers} if probe or scenarios else {}
    )
    for server in servers:
        failures: list[Finding] = []
        yield Job("start-up", server.field, partial(_start_up, workspace, server, failures))
        own = [s for s in scenarios if server == max(servers, key=lambda each: _known_steps(s, routes[each]))]
        if probe or own:
            yield Job(
                "probe", server.field, partial(_try, workspace, server, routes[server], probe, own, failures)
            )


def _no_backend() -> Outcome:
    raise CannotRun("there is no FastAPI, Flask or Express backend here to send requests to")


def _known_steps(scenario: Scenario, routes: Sequence[Operation]) -> int:
    requests = (step.request.split(maxsplit=1) for step in scenario.steps)
    return sum(operation_at(routes, method.upper(), path) is not None for method, path in requests)


def _start_up(workspace: Workspace, server: Server, failures: list[Finding]) -> Outcome:
    what = "does not start"
    try:
        with running(workspace, server, empty=False) as backend:
            what = "stops just after it starts"
            backend.watch(WATCHED_SECONDS)
    except Crash as crash:
        failures.append(
            Finding("start-up", "blocker", crash.field, crash.line, f"The backend {what}: {crash}")
        )
    return Outcome(failures)


def _try(
    workspace: Workspace,
    server: Server,
    routes: Sequence[Operation],
    probe: bool,
    scenarios: Sequence[Scenario],
    start_up_failures: Sequence[Finding],
) -> Outcome:
    """The probes share one empty database, and each scenario has its own."""
    if start_up_failures:
        raise CannotRun("no request was sent, since the backend does not stay up")
    trials: list[BackendRun] = []
    others: list[Finding] = []
    operations = routes
    try:
        if probe:
            with running(workspace, server, empty=True) as backend:
                document = backend.send(Request("GET", "/openapi.json")).json
                operations = declared_operations(document, routes) or routes
                prober = Prober(backend, operations, document)
                trials, others = prober.run(), prober.warnings
            if not trials:
                others.append(Finding("probe", "unverified", server.field, 0, "no create route was found"))
        for scenario in scenarios:
            with running(workspace, server, empty=True) as backend:
                trial, shown_to_save = replay(backend, scenario, operations)
            trials = [
                *(_settled(each, scenario) if each.name in shown_to_save else each for each in trials),
                trial,
            ]
    except Crash as crash:
        message = f"The backend does not start with an empty database: {crash}"
        others.append(Finding("start-up", "blocker", crash.field, crash.line, message))
    except CannotRun as why:
        others.append(Finding("probe", "unverified", server.field, 0, str(why)))
    found = [*(finding for trial in trials for finding in trial.findings), *others]
    return Outcome([replace(finding, field=finding.field or server.field) for finding in found], trials)


def _settled(probe: BackendRun, scenario: Scenario) -> BackendRun:
    """A crash that was seen stays a failure."""
    if (probe.kind, probe.verdict) != ("probe", "unverified"):
        return probe
    return replace(probe, verdict="ok", note=f"saves a record, as the scenario “{scenario.name}” shows")
