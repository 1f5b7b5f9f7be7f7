from tests.checks.lint.scaffolds import FASTAPI, FLASK
from tests.checks.lint.twins import Twins, assert_quiet, assert_told_apart, each, edited, swapped

MODELS, BOOKS = "backend/models.py", "backend/books.py"


def twice(first, second, rename, name):
    """The healthy twin gives the later declaration a name of its own."""
    healthy = {"app.py": f"{first}\n\n{second.replace(name, rename, 1)}"}
    at = next(line for line in second.split("\n") if name in line)
    return Twins(healthy, {"app.py": f"{first}\n\n{second}"}, "app.py", at, f"{name} is declared again")


@each(
    "twins",
    function=twice("def total(a):\n    return a\n", "def total(a, b):\n    return a + b\n", "add", "total"),
    klass=twice("class Book:\n    title = ''\n", "class Book:\n    pages = 0\n", "Page", "Book"),
    class_over_enum=twice(
        "from enum import Enum\nclass Kind(Enum):\n    A = 1\n",
        "class Kind:\n    name = ''\n",
        "Sort",
        "Kind",
    ),
    class_that_another_has_used=twice(
        "class Book:\n    title = ''\nclass Novel(Book):\n    plot = ''\n",
        "class Book:\n    pages = 0\n",
        "Page",
        "Book",
    ),
    assignment_over_class=twice("class Book:\n    title = ''\n", "Book = 'Emma'\n", "title", "Book"),
    schema_over_import=twice("from decimal import Decimal\n", "class Decimal:\n    pass\n", "Sum", "Decimal"),
    method=twice(
        "class Cart:\n    def add(self):\n        return 1",
        "    def add(self, n):\n        return n\n",
        "put",
        "add",
    ),
    schema_field=swapped(FASTAPI, MODELS, "signed: bool = False", "pages: str", "pages is declared again"),
    enum_member=swapped(
        FASTAPI, MODELS, 'LENT = "lent"', 'AVAILABLE = "lent"', "AVAILABLE is declared again"
    ),
    flask_view=swapped(FLASK, "app.py", "def about():", "def index() :", "index is declared again"),
    app_made_twice=swapped(
        FASTAPI, "backend/main.py", '@app.get("/health")', 'app = FastAPI()\n@app.get("/health")', "app is"
    ),
)
def test_a_declaration_that_a_later_one_overwrites(twins):
    assert_told_apart(twins, "declarations")


@each(
    "twins",
    in_its_file=swapped(FASTAPI, MODELS, "Status.AVAILABLE", "Status.FREE", "use one of: AVAILABLE, LENT"),
    imported=swapped(FASTAPI, BOOKS, "Status.AVAILABLE", "Status.available", "no member available"),
    by_name=swapped(FASTAPI, BOOKS, "Status.AVAILABLE", 'Status["SOLD"]', "no member SOLD"),
    through_its_module=swapped(
        edited(
            edited(
                FASTAPI, BOOKS, "from models import Book, Status", "import models\nfrom models import Book"
            ),
            BOOKS,
            "Status.",
            "models.Status.",
        ),
        BOOKS,
        "Status.AVAILABLE",
        "Status.SOLD",
        "no member SOLD",
    ),
    removed_elsewhere=Twins(
        edited(FASTAPI, BOOKS, "Status.AVAILABLE", "Status.LENT"),
        edited(edited(FASTAPI, BOOKS, "Status.AVAILABLE", "Status.LENT"), MODELS, "LENT", "OUT"),
        BOOKS,
        "Status.LENT",
        "no member LENT",
    ),
)
def test_an_enum_member_that_does_not_exist(twins):
    assert_told_apart(twins, "declarations")


@each(
    "code",
    overloads="from typing import overload\n@overload\ndef f(a: int): ...\ndef f(a):\n    return a\n",
    setter="class A:\n    @property\n    def x(self): ...\n    @x.setter\n    def x(self, v): ...\n",
    branches="import sys\nif sys.argv:\n    def f():\n        return 1\nelse:\n    def f():\n        return 2\n",
    wrapped="from functools import cache\ndef f():\n    return 1\nf = cache(f)\n",
    extended="class A:\n    x = 1\nclass A(A):\n    y = 2\n",
    variable="total = 0\ntotal = 5\nrows = list()\nrows = sorted(rows)\n",
    registered="from atexit import register\n@register\ndef done(): ...\n@register\ndef done(): ...\n",
    reserved="f = None\ndef f():\n    return 1\n",
    same_import="from os import path\nfrom os import path\n",
    enum_methods="from enum import Enum\nclass K(Enum):\n    A = 1\n    def f(self): ...\nK.f, K.__members__\n",
)
def test_a_name_that_is_used_again_on_purpose(code):
    assert_quiet({"app.py": code})
