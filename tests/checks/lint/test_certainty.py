"""A blocker must be certain: projects that work get none, and what may work gets a warning at most."""

import json

from refine_replay.checks import catalogue
from refine_replay.checks.lint import listing
from refine_replay.checks.lint.endpoints import UnansweredRequest
from refine_replay.checks.lint.routes import DeadLink
from refine_replay.syntax.project import Project
from tests.checks.lint.scaffolds import EXPRESS, FASTAPI, FLASK, LIBRARY, NEXT, VITE, package
from tests.checks.lint.twins import each, edited, without

APP, BOOKS, CONFIG = "frontend/src/App.jsx", "frontend/src/Books.jsx", "frontend/vite.config.js"
MAIN = "backend/main.py"
DEAD_IN_NEXT = edited(NEXT, "app/page.tsx", '"/orders"', '"/basket"')
NEXT_WITHOUT_HOME = without(NEXT, "app/page.tsx")
ANCHOR = edited(VITE, BOOKS, "<main>", '<main><a href="/blog">Blog</a>')
NO_HOME = edited(VITE, APP, 'path="/" ', 'path="/books" ')
UNANSWERED = edited(LIBRARY, BOOKS, "/api/books/", "/api/novels")
UNANSWERED_IN_EXPRESS = edited(EXPRESS, "public/tasks.js", '"/api/tasks")', '"/v1/tasks")')
BARE_JSX = {"src/main.jsx": "export default <h1>Hello</h1>;\n"}


def severities(fields):
    return {fault.severity for fault in listing.in_version(Project(fields))}


def with_vite(version, **more):
    return (
        BARE_JSX
        | {
            "package.json": json.dumps(
                {"dependencies": {"react": "19", "vite": version, "@vitejs/plugin-react": "5"}}
            )
        }
        | more
    )


def next_config(code):
    return {"next.config.mjs": code}


def matching(matcher):
    code = f"export function middleware() {{}}\nexport const config = {{ matcher: {matcher} }};"
    return DEAD_IN_NEXT | {"middleware.ts": code}


def sent_on_to(path):
    dead = edited(VITE, BOOKS, "/books/new", "/old")
    return edited(dead, APP, "</Routes>", f'<Route path="*" element={{<Navigate to="{path}" />}} /></Routes>')


def proxied(rule):
    return edited(UNANSWERED, CONFIG, "plugins:", f"server: {{ proxy: {rule} }}, plugins:")


def before_listening(code):
    return edited(UNANSWERED_IN_EXPRESS, "server.js", "app.listen", f"{code}\napp.listen")


@each(
    "fields",
    next_middleware=DEAD_IN_NEXT | {"middleware.ts": 'export { default } from "./guard";'},
    redirect_for_the_rest=sent_on_to("/"),
    next_middleware_for_that_path=matching('["/admin", "/basket/:rest*"]'),
    next_middleware_for_nearly_all=matching('"/((?!api|_next).*)"'),
    next_middleware_for_computed_paths=matching('["/admin", ...moved]'),
    next_middleware_with_conditions=matching('[{ source: "/basket" }]'),
    next_proxy=DEAD_IN_NEXT | {"src/proxy.ts": "export function proxy() {}"},
    next_redirects=DEAD_IN_NEXT | next_config("export default { async redirects() { return moved } }"),
    next_rewrites=DEAD_IN_NEXT | next_config("export default { rewrites: async () => [] }"),
    next_plugin=DEAD_IN_NEXT | next_config("export default withNextra({})"),
    next_imported_config=DEAD_IN_NEXT
    | next_config('import base from "../base.js"; export default { ...base }'),
    next_home_by_middleware=NEXT_WITHOUT_HOME | {"middleware.js": "export function middleware() {}"},
    next_home_by_config=NEXT_WITHOUT_HOME | next_config("module.exports = { redirects() {} }"),
    next_on_vercel=DEAD_IN_NEXT
    | {"vercel.json": '{"redirects": [{"source": "/basket", "destination": "/orders"}]}'},
    netlify=ANCHOR | {"netlify.toml": '[[redirects]]\nfrom = "/blog"\nto = "https://blog.invalid"\n'},
    redirects_file=NO_HOME | {"frontend/public/_redirects": "/ /books 302\n/* /index.html 200\n"},
    nginx=ANCHOR | {"nginx.conf": "location /blog { proxy_pass http://blog; }"},
    vite_proxy=edited(
        ANCHOR, CONFIG, "plugins:", 'server: { proxy: { "/blog": "http://localhost:2368" } }, plugins:'
    ),
    home_by_an_effect=edited(
        NO_HOME, APP, "  return (", '  React.useEffect(() => navigate("/books"), []);\n  return ('
    ),
    fastapi_middleware=edited(
        UNANSWERED, MAIN, "@app.get", '@app.middleware("http")\ndef alias(r, n): return n(r)\n@app.get'
    ),
    flask_before_request=edited(
        edited(FLASK, "templates/index.html", "/about", "/old"),
        "app.py",
        '@app.route("/")',
        '@app.before_request\ndef moved(): return go()\n@app.route("/")',
    ),
    express_rewrite=before_listening(
        'app.use((req, res, next) => { req.url = req.url.replace("v1", "api"); next(); });'
    ),
    express_answers_by_itself=before_listening(
        'app.use((req, res, next) => req.path === "/v1/tasks" ? res.json([]) : next());'
    ),
    vite_plugin=edited(UNANSWERED, CONFIG, "react()", "react(), { configureServer(server) {} }"),
    vite_of_any_version=with_vite("*"),
    vite_7_or_8=with_vite("^7 || ^8"),
    vite_from_a_catalogue=with_vite("catalog:"),
    numpy_held_back={"requirements.txt": "pandas==2.0.3\nscipy==1.10.1\n"},
)
def test_what_may_work_is_a_warning(fields):
    assert severities(fields) == {"warning"}


@each(
    "fields",
    plain_next_config=DEAD_IN_NEXT | next_config("export default { images: { unoptimized: true } }"),
    fallback_on_vercel=ANCHOR
    | {"vercel.json": '{"rewrites": [{"source": "/(.*)", "destination": "/index.html"}]}'},
    fallback_on_netlify=NO_HOME | {"frontend/public/_redirects": "/*    /index.html   200"},
    proxy_to_its_own_backend=proxied('{ "/api": { target: "http://localhost:8000" } }'),
    logging_middleware=before_listening("app.use((req, res, next) => { console.log(req.path); next(); });"),
    next_middleware_for_other_paths=matching('["/admin/:path*", "/baskets"]'),
    redirect_to_the_missing_page=sent_on_to("/404"),
    vite_5=with_vite("~5.4.1"),
    a_page_named_docs=edited(NEXT, "app/page.tsx", "/orders", "/docs")
    | {"app/docs/page.tsx": DEAD_IN_NEXT["app/page.tsx"]},
)
def test_what_changes_nothing_leaves_the_blocker(fields):
    assert severities(fields) == {"blocker"}


def aside(folder, fields):
    return {f"{folder}/{name}": text for name, text in fields.items()}


@each(
    "fields",
    vite_8=with_vite("^8"),
    vite_8_beta=with_vite("8.0.0-beta.3"),
    rolldown=with_vite("npm:rolldown-vite@7.2.5"),
    plugin_from_a_helper=with_vite(
        "7", **{"vite.config.js": 'import { all } from "./ui"; export default { plugins: all() }'}
    ),
    required_plugin=with_vite(
        "7", **{"vite.config.js": 'module.exports = { plugins: [require("@vitejs/plugin-react")()] }'}
    ),
    config_from_elsewhere=with_vite("7", **{"vite.config.js": 'export { default } from "../shared/vite";'}),
    pragma=with_vite("7") | {"src/main.jsx": "/** @jsx h */\n" + BARE_JSX["src/main.jsx"]},
    passlib_with_bcrypt_4={"requirements.txt": "passlib[bcrypt]==1.7.4\nbcrypt==4.3.0\n"},
    passlib_with_a_range={"requirements.txt": "passlib[bcrypt]\nbcrypt>=4.1,<5\n"},
    passlib_with_constraints={"requirements.txt": "-c pins.txt\npasslib[bcrypt]\n"},
    passlib_with_a_lock={"pyproject.toml": '[project]\ndependencies = ["passlib[bcrypt]"]', "uv.lock": ""},
    pin_in_an_included_file={
        "api/requirements.txt": "-r ../base.txt\nflask==2.2.3\n",
        "base.txt": "werkzeug<3\n",
    },
    flask_2_2_5={"requirements.txt": "Flask==2.2.5\nWerkzeug==3.0.1\n"},
    proxy_to_another_server=proxied('{ "/api/novels": "http://localhost:9000" }'),
    computed_proxy=proxied("rules"),
    mocked_backend=edited(UNANSWERED, "frontend/package.json", '"axios"', '"msw": "2", "axios"'),
    routers_in_a_loop=edited(
        LIBRARY,
        MAIN,
        'app.include_router(books.router, prefix="/api")',
        'for one in [books]:\n    app.include_router(one.router, prefix="/api")',
    ),
    routes_in_a_loop=before_listening('for (const name of ["tasks"]) app.get(`/v1/${name}`, tasks.list);'),
    route_by_a_pattern=before_listening("app.get(/^.v1.tasks/, tasks.list);"),
    required_in_place=before_listening('app.use("/v1", require("./routes/tasks"));'),
    route_added_by_a_call=edited(
        UNANSWERED, MAIN, "@app.get", 'app.add_api_route("/api/novels", books.list_books)\n@app.get'
    ),
    mounted_app=edited(UNANSWERED, MAIN, "@app.get", 'app.mount("/api", os.other_app())\n@app.get'),
    own_fetch=edited(UNANSWERED, BOOKS, "export default", "const fetch = window.cached;\nexport default"),
    routes_from_data=edited(
        NO_HOME, APP, "</Routes>", "{window.pages.map((page) => <Route {...page} />)}</Routes>"
    ),
    routes_from_a_list=edited(
        NO_HOME,
        APP,
        "</Routes>",
        "{window.pages.map((p) => <Route path={p.to} element={p.page} />)}</Routes>",
    ),
    page_in_public=ANCHOR | {"frontend/public/blog/index.html": "<h1>Blog</h1>"},
    second_entry=ANCHOR | {"frontend/blog/index.html": "<h1>Blog</h1>"},
    examples=aside("examples/shop", UNANSWERED | NO_HOME),
    docs=aside("docs_src", edited(FASTAPI, "backend/books.py", "    shelf[len(shelf)] = book\n", "")),
    tests={"tests/test_app.py": "def test_a(): ...\ndef test_a(): ...\n", "tests/Dockerfile": "COPY gone ."},
    type_stubs={"a.pyi": "def f(a): ...\ndef f(a, b): ...\n"},
    library_with_routes=NO_HOME
    | {
        "frontend/package.json": package(
            "react-router-dom",
            "axios",
            "react",
            "react-dom",
            "vite",
            "@vitejs/plugin-react",
            exports="./src/App.jsx",
        )
    },
    library_for_two_frameworks={
        "pyproject.toml": '[project]\ndependencies = ["flask", "fastapi"]',
        "kit/for_flask.py": "from flask import g\n",
        "kit/for_fastapi.py": "from fastapi import Request\n",
    },
    proxying_decorator=FASTAPI
    | {"backend/more.py": 'from main import app, os\n@app.post("/a")\n@os.forwarded\ndef add():\n    pass\n'},
    passport=before_listening(
        'app.post("/v1/login", tasks.authenticate("local"), (req, res) => res.status(200).json(req.user));'
    )
    | {"public/tasks.js": ""},
)
def test_what_works_is_left_alone(fields):
    assert severities(fields) == set()


def test_a_fault_keeps_what_a_story_needs():
    (link,) = catalogue.version_faults(
        Project(edited(DEAD_IN_NEXT, "app/page.tsx", ">Orders<", "><b>Basket</b> (2)<"))
    )
    assert link == DeadLink(field="app/page.tsx", line=4, path="/basket", label="Basket")
    (request,) = catalogue.version_faults(Project(UNANSWERED))
    assert request == UnansweredRequest(field=BOOKS, line=7, method="GET", path="/api/novels", allowed=())
