"""The static checks, beyond syntax and references, and what each one watches."""

from refine_replay.checks.findings.registry import FileCheck, ProjectCheck, Watch
from refine_replay.checks.project import Change

_SHORT_HANDLER = 300


class _Nearby(Watch):
    """Its `in_change` words may also stand a few lines away: what is left of an emptied handler is short."""

    def sees(self, change: Change) -> bool:
        if not self.is_about(change.field):
            return False
        around = (
            change.after[max(hunk.new_start - _SHORT_HANDLER, 0) : hunk.new_end + _SHORT_HANDLER]
            for hunk in change.hunks
        )
        return any(map("".join([change.removed, *around]).__contains__, self.in_change))


_PYTHON = r"\.py$"
_SCRIPT_FILE = r"\.(?:[cm]?js|[jt]sx|ts)$"
_ANY_SCRIPT = rf"^(?:js|html)$|\.html?$|{_SCRIPT_FILE}"
_BACKEND = r"\.(?:py|[cm]?js|ts)$"
_PYTHON_MANIFEST = r"requirements[\w./-]*\.(?:txt|in)$|(?:^|/)(?:pyproject\.toml|Pipfile)$"

_ADDRESS = ('"/', "'/", "`/")
_REQUEST = ("fetch(", "axios", ".get(", ".post(", ".put(", ".patch(", ".delete(")
_BASE_URL = ("URL", "Url", "API", "BASE", "${api", "${base", "${BACKEND")
_STOPS_SUBMIT = ("preventDefault", "return false")
_SERVER = ("express", "res.", "APIRouter", "FastAPI", "Flask", "Blueprint", "@app.", "@router.", ".route(")

_PACKAGE_JSON = Watch(r"(?:^|/)package\.json$")
_REQUIREMENTS = Watch(_PYTHON_MANIFEST)
_NEXT_FILES = Watch(r"(?:^|/)(?:app/(?:.*/)?(?:page|route)\.\w+$|pages/)", added_or_deleted=True)
_ROUTE_TABLE = Watch(
    _SCRIPT_FILE, in_change=("Route", "path=", "path:", "index:", "index "), in_file=("Route", "element:")
)
_ENDPOINTS = Watch(_BACKEND, in_change=(*_ADDRESS, "outer", "lueprint", ".use(", "methods"), in_file=_SERVER)

CHECKS: tuple[FileCheck | ProjectCheck, ...] = (
    FileCheck("declarations", Watch(_PYTHON), context=(Watch(_PYTHON, in_file=("Enum)", "Flag)")),)),
    FileCheck(
        "packages",
        Watch(f"{_PYTHON}|{_SCRIPT_FILE}", in_change=("import", "from", "require")),
        context=(_PACKAGE_JSON, _REQUIREMENTS),
    ),
    FileCheck(
        "jsx_runtime",
        Watch(r"\.(?:js|jsx|tsx)$", in_change=("<", "React")),
        context=(_PACKAGE_JSON, Watch(r"(?:^|/)(?:vite\.config\.\w+|[jt]sconfig[\w.]*\.json)$")),
    ),
    FileCheck(
        "routes", Watch(rf"{_SCRIPT_FILE}|\.vue$", in_change=_ADDRESS), context=(_ROUTE_TABLE, _NEXT_FILES)
    ),
    ProjectCheck("home_route", (_ROUTE_TABLE, _NEXT_FILES)),
    ProjectCheck(
        "served_pages",
        (Watch(r"(?:^|/)templates/.*\.html?$", in_change=("href",)), _ENDPOINTS._replace(paths=_PYTHON)),
    ),
    FileCheck(
        "form_submits",
        _Nearby(
            _ANY_SCRIPT,
            in_change=("ubmit", *_STOPS_SUBMIT),
            in_file=("onSubmit", "onsubmit", 'submit",', "submit',"),
        ),
        context=(_Nearby("^js$", in_change=_STOPS_SUBMIT),),
    ),
    FileCheck(
        "form_json",
        Watch(
            _ANY_SCRIPT,
            in_change=("JSON", "body", ".post(", ".put(", "extarea"),
            in_file=("JSON.parse(", "extarea"),
        ),
    ),
    FileCheck(
        "form_requests",
        Watch(_ANY_SCRIPT, in_change=(*_REQUEST, *_ADDRESS, *_BASE_URL, "http", "method", "new'", 'new"')),
        context=(
            Watch(
                _SCRIPT_FILE, in_change=('/new"', "/new'", "/new`", "API_URL =", "BASE_URL =", "API_BASE =")
            ),
        ),
    ),
    FileCheck(
        "form_types",
        Watch(r"^html$|\.(?:html?|js|jsx|tsx|vue)$", in_change=("<input", "<Input", "type=", "name=")),
        context=(Watch(_BACKEND, in_file=("BaseModel", "SQLModel", "Column(", "Mapped[", "z.object(")),),
    ),
    FileCheck("stubs", Watch(_BACKEND, in_file=(*_SERVER, "Response", "function POST", "@bp."))),
    FileCheck(
        "endpoints",
        Watch(_ANY_SCRIPT, in_change=(*_REQUEST, *_ADDRESS, "}/", "localhost", "method")),
        context=(_ENDPOINTS, _NEXT_FILES, Watch(r"(?:^|/)route\.[jt]s$", in_change=("export",))),
    ),
    FileCheck(
        "framework",
        Watch(
            f"{_PYTHON}|{_SCRIPT_FILE}",
            in_change=("flask", "fast", "django", "next", "react", "vue", "koa", "express"),
        ),
        context=(_PACKAGE_JSON, _REQUIREMENTS),
    ),
    FileCheck(
        "dockerfile",
        Watch(r"(?:^|/)(?:Dockerfile(?:\.(?!dockerignore|md)[\w-]+)?|[\w-]+\.[dD]ockerfile)$"),
        context=(Watch("", added_or_deleted=True), Watch(r"compose\.ya?ml$|\.dockerignore$")),
    ),
    FileCheck("dependency_pairs", _REQUIREMENTS, context=(_REQUIREMENTS,)),
)
