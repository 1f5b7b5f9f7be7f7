from tests.checks.lint.scaffolds import FLASK, NEXT, VITE, package
from tests.checks.lint.twins import Twins, assert_quiet, assert_told_apart, each, edited, swapped, without

APP, BOOKS = "frontend/src/App.jsx", "frontend/src/Books.jsx"
HOME = '<Route path="/" element={<Books />} />'
ADD = '<Link to="/books/new">Add a book</Link>'
NOT_FOUND = edited(VITE, APP, "</Routes>", '<Route path="*" element={<p>Page not found</p>} /></Routes>')
OBJECTS = {
    "package.json": package("react", "react-router-dom", "react-scripts"),
    "src/router.js": """import { createBrowserRouter, Link, Outlet } from "react-router-dom";

export const router = createBrowserRouter([
  { path: "/", element: <Link to="/shop/cart">Cart</Link> },
  { path: "/shop", element: <Outlet />, children: [{ path: "cart", element: <h1>Cart</h1> }] },
]);
""",
}
WOUTER = {
    "package.json": package("react", "wouter", "react-scripts"),
    "src/App.js": """import { Link, Route, Switch } from "wouter";

const Home = () => <Link href="/plans">Plans</Link>;
const NotFound = () => <h1>Nothing here</h1>;
export default () => (
  <Switch>
    <Route path="/" component={Home} />
    <Route path="/plans" component={Home} />
    <Route component={NotFound} />
  </Switch>
);
""",
}
VUE = {
    "package.json": package("vue", "vue-router"),
    "src/Home.vue": '<template>\n<router-link to="/cart">Cart</router-link>\n</template>\n',
    "src/router.js": """import { createRouter } from "vue-router";
import Home from "./Home.vue";

export default createRouter({ routes: [{ path: "/", component: Home }, { path: "/cart", component: Home }] });
""",
}
NO_HOME = "No route declares /,"


def with_route(route):
    """The app with one more route, and a link to /help."""
    imports = 'import { ErrorBoundary, GuardedRoute, Navigate } from "react-router-dom";\n'
    app = imports + VITE[APP].replace("</Routes>", f"{route}</Routes>")
    return edited(VITE, BOOKS, "/books/new", "/help") | {APP: app}


@each(
    "twins",
    react_router=swapped(VITE, APP, 'path="/" ', 'path="/books" ', NO_HOME),
    only_a_fallback=swapped(NOT_FOUND, APP, 'path="/" ', 'path="/books" ', NO_HOME),
    objects=swapped(OBJECTS, "src/router.js", 'path: "/",', 'path: "/start",', NO_HOME),
    wouter=swapped(WOUTER, "src/App.js", 'path="/" ', 'path="/start" ', NO_HOME),
    vue=swapped(VUE, "src/router.js", 'path: "/",', 'path: "/start",', NO_HOME),
    next=Twins(
        NEXT,
        without(NEXT, "app/page.tsx") | {"app/start/page.tsx": NEXT["app/page.tsx"]},
        "app/(shop)/orders/[id]/page.tsx",
        "",
        NO_HOME,
    ),
    flask_pages=swapped(FLASK, "app.py", '@app.route("/")', '@app.route("/notes")', NO_HOME, at="Flask("),
)
def test_no_route_for_the_root(twins):
    assert_told_apart(twins, "routes")


@each(
    "twins",
    link=swapped(VITE, BOOKS, 'to="/books/new"', 'to="/authors/new"', "No route declares /authors/new."),
    with_a_fallback=swapped(NOT_FOUND, BOOKS, 'to="/books/new"', 'to="/help"', "/help"),
    anchor=swapped(VITE, BOOKS, ADD, '<a href="/help?from=books">Help</a>', "/help."),
    template=swapped(VITE, BOOKS, "`/books/${book.id}`", "`/book/${book.id}`", "/book/…"),
    navigate=swapped(
        edited(
            edited(VITE, BOOKS, "{ Link }", "{ Link, useNavigate }"),
            BOOKS,
            "  return (",
            '  const navigate = useNavigate();\n  const back = () => navigate("/");\n  return (',
        ),
        BOOKS,
        'navigate("/")',
        'navigate("/home")',
        "/home",
    ),
    nested=swapped(OBJECTS, "src/router.js", 'to="/shop/cart"', 'to="/cart"', "/cart"),
    wouter=swapped(WOUTER, "src/App.js", 'href="/plans"', 'href="/pricing"', "/pricing"),
    next_link=swapped(NEXT, "app/page.tsx", 'href="/orders"', 'href="/shop/orders"', "/shop/orders"),
    next_push=swapped(NEXT, "app/(shop)/orders/page.tsx", "`/orders/${id}`", '"/thanks"', "/thanks"),
    route_renamed=Twins(
        OBJECTS,
        edited(OBJECTS, "src/router.js", 'path: "cart"', 'path: "bag"'),
        "src/router.js",
        "<Link",
        "/shop/cart",
    ),
    page_moved=Twins(
        NEXT,
        without(NEXT, "app/(shop)/orders/page.tsx")
        | {"app/buy/page.tsx": NEXT["app/(shop)/orders/page.tsx"]},
        "app/page.tsx",
        "<Link",
        "/orders",
    ),
    vue=swapped(VUE, "src/Home.vue", 'to="/cart"', 'to="/bag"', "/bag"),
    flask_template=swapped(FLASK, "templates/index.html", 'href="/about"', 'href="/contact"', "/contact"),
)
def test_a_link_that_no_route_declares(twins):
    assert_told_apart(twins, "routes")


@each(
    "fields",
    index_route=edited(VITE, APP, 'path="/" ', "index "),
    redirect_for_the_rest=edited(
        edited(VITE, APP, HOME, '<Route path="*" element={<Navigate to="/books/new" />} />'),
        APP,
        "Route, R",
        "Navigate, Route, R",
    ),
    variable_route=edited(
        edited(VITE, APP, 'path="/" ', "path={window.home} "), BOOKS, "/books/new", "/help"
    ),
    variable_link=edited(VITE, BOOKS, '"/books/new"', "{books[0].url}"),
    other_site=edited(
        VITE, BOOKS, ADD, '<a href="https://books.invalid/help">Help</a><a href="#top">Top</a>'
    ),
    file=edited(VITE, BOOKS, ADD, '<a href="/terms.pdf">Terms</a>'),
    server=edited(VITE, BOOKS, ADD, '<a href="/api/export">Export</a>'),
    comment=edited(VITE, BOOKS, ADD, '{/* <Link to="/help">Help</Link> */}'),
    guarded_section=with_route('<Route path="/help/*" element={<GuardedRoute><Books /></GuardedRoute>} />'),
    section_in_a_boundary=with_route(
        '<Route path="/help/*" element={<ErrorBoundary><Books /></ErrorBoundary>} />'
    ),
    section_that_moved=with_route('<Route path="/help/*" element={<Navigate to="/" />} />'),
    rendered_beside_the_routes=edited(
        edited(VITE, BOOKS, "/books/new", "/print/all"),
        APP,
        "  return (",
        '  if (location.pathname.startsWith("/print")) return <Books />;\n  return (',
    ),
    no_router={"html": '<a href="/help">Help</a>'},
    template_variable=edited(FLASK, "templates/index.html", "/about", "/{{ page }}/edit"),
    template_comment=edited(
        FLASK, "templates/index.html", "<form", '<!-- <a href="/a">A</a> -->{# <a href="/b">B</a> #}<form'
    ),
    api_only={name: text for name, text in FLASK.items() if name == "notes.py"},
)
def test_routes_that_are_right_or_cannot_be_known(fields):
    assert_quiet(fields)
