"""Every lint check, with what sets it off. A check's module is loaded only when it runs."""

from refine_replay.checks.edit import Edit
from refine_replay.checks.faults import Fault
from refine_replay.checks.lint.triggers import FileCheck, Trigger, design_stylesheet, loaded, words
from refine_replay.checks.thresholds import IDLE_HANDLER_REACH
from refine_replay.syntax.project import Project

_PATHS = words("""  "/  '/  `/  """)
_NEW = words("""  "new"  'new'  `new`  """)
_STOPS = ("preventDefault", "return false")
_SERVER = words("express res. APIRouter FastAPI Flask Blueprint @app. @router. .route(")
_REQUESTING = words(
    "URL Url API BASE Api api ${base }/ fetch axios equest( http method get( post( put( patch( delete("
)
_FRAMEWORKS = words("fastapi flask django next react vue fastify koa express")

_PYTHON = Trigger("python")
_ENUMS = Trigger("python", in_file=("Enum)", "Flag)"))
_SCHEMAS = Trigger("python script", in_file=words("BaseModel SQLModel Column( Mapped[ z.object("))
_CONSTRAINTS = Trigger("python script", in_file=("CheckConstraint", "CHECK(", "CHECK (", "check ("))
_IDS = Trigger("python script", in_change=words("id Id ** request req.body"), in_file=_SERVER)

_REQUIREMENTS = Trigger(paths=r"requirements[\w./-]*\.(?:txt|in)$|(?:^|/)(?:pyproject\.toml|Pipfile)$")
_MANIFESTS = Trigger(paths=rf"{_REQUIREMENTS.paths}|(?:^|/)package\.json$", offers="packages.offered")
_IMPORTS = Trigger("python script", in_change=("import", "from ", "require"))
_JSX = Trigger(paths=r"\.(?:js|jsx|tsx)$", in_change=("<", "React"))
_BUILD_SETTINGS = Trigger(paths=r"(?:^|/)(?:package\.json|vite\.config\.\w+|[jt]sconfig[\w.]*\.json)$")
_DOCKERFILES = Trigger(
    paths=r"(?:^|/)(?:Dockerfile(?:\.(?!dockerignore|md|j2|template|in$)[\w-]+)?|[\w-]+\.[dD]ockerfile)$"
)
_BUILD_CONTEXT = (
    Trigger(paths=".", added_or_deleted=True),
    Trigger(paths=r"compose.*\.ya?ml$|\.dockerignore$"),
)

_LINKS = Trigger("script component", in_change=_PATHS)
_TEMPLATES = Trigger("python", r"(?:^|/)templates/.*\.html?$", in_change=("href",))
_ROUTE_TABLES = Trigger("script", "", ("Route", "path=", "path:", "index:", "index "), ("Route", "element:"))
_NEXT_FILES = Trigger(paths=r"(?:^|/)(?:app/(?:.*/)?(?:page|route)\.\w+$|pages/)", added_or_deleted=True)
_NEXT_HANDLERS = Trigger(paths=r"(?:^|/)route\.[jt]s$", in_change=("export",))
_BACKENDS = Trigger("script python", "", (*_PATHS, *words("outer lueprint .use( methods")), _SERVER)
_HANDLERS = Trigger("python", r"\.[cm]?[jt]s$", in_file=(*_SERVER, "Response", "function POST", "@bp."))
_PAGES = [one._replace(offers="routes.offered") for one in (_ROUTE_TABLES, _NEXT_FILES)]
_ROUTES = [one._replace(offers="endpoints.offered") for one in (_BACKENDS, _NEXT_FILES, _NEXT_HANDLERS)]

_REQUESTS = Trigger("script page", in_change=(*_PATHS, *_REQUESTING, *_NEW))
_BASES = Trigger(
    "script", "", ("URL =", "BASE =", "API =", "baseURL", "URL}", "BASE}", "URL +", "BASE +"), ("export",)
)
_LINKS_TO_NEW = Trigger("script", in_change=words("""  /new"  /new'  /new`  """))
_ON_SUBMIT = words("""onSubmit onsubmit submit", submit',""")
_SUBMITS = Trigger("script page", "", ("ubmit", *_STOPS), _ON_SUBMIT, IDLE_HANDLER_REACH)
_PAGE_SCRIPT = Trigger(paths="^js$", in_change=_STOPS, reach=IDLE_HANDLER_REACH)
_TYPED_JSON = Trigger("script page", "", words("JSON body .post( .put( extarea"), ("JSON.parse(", "extarea"))
_INPUTS = Trigger("script page component", in_change=words("<input <Input type= name="))
_TABLES = Trigger("script", in_file=("Table", "Grid", "<table"))

CHECKS = (
    FileCheck("declarations.overwritten", _PYTHON),
    FileCheck("declarations.missing_members", _PYTHON, [_ENUMS]),
    FileCheck("schema_uses.missing_fields", _PYTHON, [_SCHEMAS._replace(families="python")]),
    FileCheck("schema_uses.refused_constraints", _CONSTRAINTS),
    FileCheck("packages.faults_in", _IMPORTS, [_MANIFESTS]),
    FileCheck("framework.rivals_in", _IMPORTS._replace(in_change=_FRAMEWORKS), [_MANIFESTS]),
    FileCheck("dependency_pairs.faults_in", _REQUIREMENTS, [_REQUIREMENTS]),
    FileCheck("jsx_runtime.faults_in", _JSX, [_BUILD_SETTINGS]),
    FileCheck("dockerfile.faults_in", _DOCKERFILES, _BUILD_CONTEXT),
    FileCheck("routes.in_front_end", _LINKS, _PAGES),
    FileCheck("routes.in_templates", _TEMPLATES, [_BACKENDS._replace(families="python")]),
    FileCheck("endpoints.faults_in", _REQUESTS, [_BASES, *_ROUTES]),
    FileCheck("stubs.faults_in", _HANDLERS),
    FileCheck("form_requests.in_requests", _REQUESTS, [_BASES, _LINKS_TO_NEW]),
    FileCheck("form_requests.in_state", Trigger("script", in_file=_NEW)),
    FileCheck("form_submits.idle_submits", _SUBMITS, [_PAGE_SCRIPT]),
    FileCheck("form_submits.raw_json", _TYPED_JSON),
    FileCheck("form_types.faults_in", _INPUTS, [_SCHEMAS]),
)


def in_version(project: Project) -> list[Fault]:
    """A file gets all its checks in a row, while its tree is still at hand."""
    found = [one for field in sorted(project.fields) for check in CHECKS for one in check.run(project, field)]
    return [*found, *loaded("contract.contract_faults")(project)]


def in_edit(edit: Edit) -> list[Fault]:
    found = [fault for check in CHECKS for fault in check.in_edit(edit)]
    if _SCHEMAS.is_upset_by(edit) or _IDS.is_upset_by(edit):
        found += loaded("contract.in_edit")(edit)
    for change in filter(_TABLES.sees, edit.changes.values()):
        found += loaded("table_settings.in_change")(change)
    sheet = design_stylesheet()
    if any(field.endswith(sheet) for field in edit.parent.fields):
        found += loaded("design.in_edit")(edit)
    return found
