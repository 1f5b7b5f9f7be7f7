import json

import pytest

from refine_replay.model.fields import OTHER_FILES, omitted
from refine_replay.syntax.project import Project
from refine_replay.syntax.reach import Reach


def package(*dependencies, **keys):
    return json.dumps({"dependencies": dict.fromkeys(dependencies, "1"), **keys})


VITE = {
    "package.json": package("react"),
    "index.html": '<script type="module" src="/src/main.tsx"></script>',
    "src/main.tsx": 'import "./shop"; import "./look.css";',
    "src/shop.ts": "",
    "src/look.css": "",
    "vite.config.ts": "",
}


@pytest.mark.parametrize(
    ("fields", "unused"),
    [
        (
            VITE | {"src/App.tsx": "", "src/old.css": "", "README.md": ""},
            ["src/App.tsx", "src/old.css", "README.md"],
        ),
        (VITE | {"src/shop.ts": 'const page = () => import("./page");', "src/page.ts": ""}, []),
        (
            VITE | {"src/shop.ts": 'fetch("/menu.json");', "public/menu.json": "", "old.json": ""},
            ["old.json"],
        ),
        (VITE | {"src/shop.ts": 'import.meta.glob("./parts/**/*.ts");', "src/parts/a/b.ts": ""}, []),
        (
            VITE | {"src/shop.test.ts": 'import "./old";', "src/old.ts": ""},
            ["src/shop.test.ts", "src/old.ts"],
        ),
        (
            VITE | {"supabase/functions/pay/index.ts": "", "supabase/functions/pay/old.ts": ""},
            ["supabase/functions/pay/old.ts"],
        ),
        (
            VITE
            | {"tools/package.json": package(), "tools/lib/any.js": "", "cmd/serve.go": "", "api.py": ""},
            [],
        ),
        (
            {"package.json": package("next"), "app/a/page.tsx": "", "app/a/old.tsx": "", "pages/b.js": ""},
            ["app/a/old.tsx"],
        ),
        (
            {
                "package.json": package(scripts={"dev": "tsx ./web/boot.ts"}),
                "web/boot.ts": "",
                "web/old.ts": "",
            },
            ["web/old.ts"],
        ),
        ({"main.py": "import shop", "shop.py": "", "old.py": ""}, ["old.py"]),
        ({"manage.py": "", "site/wsgi.py": "", "shop/models.py": ""}, []),
        ({"html": "", "css": "", "js": "", "design_spec": {}}, []),
        ({"lib/a.js": "", "notes.md": ""}, []),
        (VITE | {"src/any.ts": "", OTHER_FILES: omitted("unseen")}, []),
        (VITE | {"src/shop.ts": omitted("absent from this clone"), "src/any.ts": ""}, []),
    ],
)
def test_what_is_in_use(fields, unused):
    reach = Reach(Project(fields))
    assert [field for field in fields if field not in reach] == unused
