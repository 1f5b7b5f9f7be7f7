import pytest

from refine_replay.checks.judge import version_findings
from refine_replay.model.fields import omitted
from refine_replay.verify.repair.fixes import without_a_model
from refine_replay.verify.repair.loop import auto_fix

NODE_APP = {"package.json": "{}", "index.js": "start();"}
POETRY = "[tool.poetry.dependencies]\n"


def fixed(fields):
    return auto_fix(fields, version_findings, without_a_model)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("RUN npm ci --omit=dev \\\n  && echo done\n", "RUN npm install --omit=dev \\\n  && echo done\n"),
        ("COPY package.json package-lock.json ./\nRUN npm ci\n", "COPY package.json ./\nRUN npm install\n"),
        ("COPY --chown=node ./package-lock.json .\nCOPY . .\n", "COPY . .\n"),
        ('COPY ["package.json", "yarn.lock", "./"]\n', 'COPY ["package.json", "./"]\n'),
        ("COPY yarn.lock package-lock.json /app/\nCOPY . .\n", "COPY . .\n"),
        ("COPY yarn.lock \\\n  package.json ./\n", "COPY \\\n  package.json ./\n"),
        ("COPY pnpm-lock.yaml .\nRUN pnpm install --frozen-lockfile\n", "RUN pnpm install\n"),
    ],
)
def test_a_dockerfile(before, after, line_end):
    before, after = (f"FROM node\n{text}".replace("\n", line_end) for text in (before, after))
    ran = fixed(NODE_APP | {"Dockerfile": before})
    assert (ran.fields, ran.rounds.stop) == (NODE_APP | {"Dockerfile": after}, "clean")


@pytest.mark.parametrize(
    ("field", "before", "after"),
    [
        ("requirements.txt", "passlib\nbcrypt == 5.0.0  # hashes\n", "passlib\nbcrypt<4.1  # hashes\n"),
        ("requirements.txt", "passlib[bcrypt]\r\nrich\r\n", "passlib[bcrypt]\r\nbcrypt<4.1\r\nrich\r\n"),
        ("requirements.txt", "passlib[bcrypt]", "passlib[bcrypt]\nbcrypt<4.1"),
        (
            "requirements.txt",
            "\ufeffbcrypt>=4,<6; os_name=='nt'\npasslib",
            "\ufeffbcrypt<4.1; os_name=='nt'\npasslib",
        ),
        (
            "requirements.txt",
            "Flask==2.0.1\nFlask-Login==0.6.0\npasslib[bcrypt]\n",
            "Flask==2.0.1\nwerkzeug<3\nFlask-Login==0.6.0\npasslib[bcrypt]\nbcrypt<4.1\n",
        ),
        (
            "pyproject.toml",
            '[project]\ndependencies = ["passlib[bcrypt]>=1.7"]',
            '[project]\ndependencies = ["passlib[bcrypt]>=1.7", "bcrypt<4.1"]',
        ),
        (
            "pyproject.toml",
            '[project]\ndependencies = [\n  "passlib",\n  "bcrypt>=4.2",\n]',
            '[project]\ndependencies = [\n  "passlib",\n  "bcrypt<4.1",\n]',
        ),
        (
            "pyproject.toml",
            f'{POETRY}passlib = "*"\nbcrypt = "^5.0"',
            f'{POETRY}passlib = "*"\nbcrypt = "<4.1"',
        ),
        (
            "Pipfile",
            '[packages]\npasslib = {extras = ["bcrypt"]}\n',
            '[packages]\npasslib = {extras = ["bcrypt"]}\nbcrypt = "<4.1"\n',
        ),
    ],
)
def test_a_breaking_pair_is_pinned(field, before, after):
    ran = fixed({field: before})
    assert (ran.fields, ran.rounds.stop) == ({field: after}, "clean")


@pytest.mark.parametrize(
    "fields",
    [
        NODE_APP | {"Dockerfile": "FROM node\nCOPY server.js .\n"},
        NODE_APP
        | {"Dockerfile": "COPY yarn.lock .\n", "yarn.lock": omitted("lock"), ".dockerignore": "yarn.lock"},
        {"requirements.txt": "passlib --hash=sha256:0\nbcrypt==5 --hash=sha256:0\n"},
        {"requirements.txt": "passlib\n", "requirements-base.txt": "bcrypt>=4.2\n"},
    ],
)
def test_what_takes_judgement_is_left_alone(fields):
    ran = fixed(fields)
    assert (ran.fields, ran.rounds.stop, ran.rounds.outcome) == (fields, "no-edit", "incomplete")
