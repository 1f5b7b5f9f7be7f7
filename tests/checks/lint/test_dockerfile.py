from tests.checks.lint.scaffolds import EXPRESS, FASTAPI
from tests.checks.lint.twins import Twins, assert_quiet, assert_told_apart, each, edited, swapped, without

NODE = EXPRESS | {
    "package-lock.json": "{}",
    "Dockerfile": """FROM node:22 AS build
WORKDIR /app
COPY package.json ./
RUN npm ci
COPY routes/ routes/
COPY . .

FROM node:22-slim
COPY --from=build /app/bundle /app
""",
}
COMPOSED = FASTAPI | {
    "compose.yaml": "services:\n  api:\n    build: ./backend\n",
    "backend/Dockerfile": "FROM python:3.12\nCOPY requirements.txt .\n",
}
ROUTES = "COPY routes/ routes/"


@each(
    "twins",
    file=swapped(
        NODE, "Dockerfile", ROUTES, "COPY nginx.conf /etc/nginx/", "nginx.conf is not in the build context"
    ),
    folder=swapped(NODE, "Dockerfile", ROUTES, "COPY src/ src/", "Add it, or do not copy it"),
    one_of_several=swapped(
        NODE, "Dockerfile", "COPY package.json", "COPY package.json yarn.lock", "yarn.lock"
    ),
    with_a_flag=swapped(NODE, "Dockerfile", ROUTES, "copy --chown=node:node src src", "src"),
    as_a_list=swapped(NODE, "Dockerfile", ROUTES, 'COPY ["routes", "my views", "./"]', "my views"),
    continued=swapped(NODE, "Dockerfile", ROUTES, "COPY routes \\\n  # the pages\n  views ./", "views"),
    hidden_file=swapped(NODE, "Dockerfile", ROUTES, "COPY .env ./", ".env"),
    renamed=Twins(
        COMPOSED,
        without(COMPOSED, "backend/requirements.txt")
        | {"backend/requirements.in": FASTAPI["backend/requirements.txt"]},
        "backend/Dockerfile",
        "COPY",
        "requirements.txt",
    ),
    ignored=Twins(NODE, NODE | {".dockerignore": "routes\n"}, "Dockerfile", ROUTES, ".dockerignore"),
    context_from_compose=swapped(
        COMPOSED, "backend/Dockerfile", "COPY req", "COPY backend/req", "backend/requirements.txt"
    ),
    npm_ci=Twins(NODE, without(NODE, "package-lock.json"), "Dockerfile", "npm ci", "Use npm install"),
)
def test_a_build_that_lacks_a_file(twins):
    assert_told_apart(twins, "dockerfile")


@each(
    "instruction",
    from_a_stage="COPY --from=0 /app/site /site",
    wildcard="COPY yarn.lock* ./",
    variable="COPY ${CONFIG} ./",
    built_beforehand="COPY dist/ dist/",
    address="ADD https://files.invalid/tool.tar.gz /opt/",
    here_document="COPY <<EOF /etc/motd\nCOPY nothing here\nEOF",
    comment="# COPY src/ src/",
)
def test_a_copy_that_needs_no_file_of_the_app(instruction):
    assert_quiet(edited(NODE, "Dockerfile", ROUTES, instruction))


def test_without_compose_the_context_may_be_any_folder_above():
    assert_quiet(
        edited(without(COMPOSED, "compose.yaml"), "backend/Dockerfile", "COPY req", "COPY backend/req")
    )


def composed(build, copied, name="compose.yaml", dockerfile="backend/Dockerfile"):
    services = f"services:\n  api:\n    build: {build}\n"
    return FASTAPI | {name: services, dockerfile: f"FROM python:3.12\nCOPY {copied} .\n"}


@each(
    "case",
    root=("{context: ., dockerfile: backend/Dockerfile}", "backend/main.py", "main.py", {}),
    own_folder=(
        "\n      context: ./backend/\n      dockerfile: Dockerfile",
        "main.py",
        "backend/main.py",
        {},
    ),
    beside=(
        "{context: backend, dockerfile: ../ops/api.Dockerfile}",
        "main.py",
        "backend",
        {"dockerfile": "ops/api.Dockerfile"},
    ),
    from_below=(
        "{context: ../backend}",
        "main.py",
        "backend/main.py",
        {"name": "ops/docker-compose.prod.yml"},
    ),
)
def test_a_compose_file_names_the_context(case):
    build, right, wrong, places = case
    dockerfile = places.get("dockerfile", "backend/Dockerfile")
    twins = Twins(
        composed(build, right, **places), composed(build, wrong, **places), dockerfile, "COPY", wrong
    )
    assert_told_apart(twins, "dockerfile")


@each("build", variable="{context: '${ROOT}', dockerfile: backend/Dockerfile}", another_service="./web")
def test_a_context_that_is_not_known_may_be_any_folder(build):
    assert_quiet(composed(build, "backend/main.py"))
