"""Runs inside the sandbox, with the app's own Python: it serves a FastAPI or Flask app in one process.

Its arguments are the framework, a module, `script` or `module` for how to run that, and any app factory.
"""

import importlib
import inspect
import runpy
import sys

_ADDRESS = {"host": "127.0.0.1", "port": 8000}


def main(framework: str, module: str, mode: str, factory: str) -> None:
    library = importlib.import_module(framework.lower())
    # A reloader would outlive the app and hide its crash, and a debugger would take over its errors.
    if framework == "Flask":
        run_flask = library.Flask.run

        def serve(app: object, *_: object, **options: object) -> None:
            sys.exit(run_flask(app, debug=False, use_reloader=False, **_ADDRESS))

        library.Flask.run = serve
    else:
        uvicorn = importlib.import_module("uvicorn")
        run_uvicorn = uvicorn.run

        def serve(app: object, *_: object, **options: object) -> None:
            sys.exit(run_uvicorn(app, factory=options.get("factory", False), **_ADDRESS))

        vars(uvicorn)["run"] = serve
    del sys.argv[1:]
    if mode == "script":
        names = runpy.run_module(module, run_name="__main__", alter_sys=True)
    else:
        names = vars(importlib.import_module(module))
    apps = [
        value
        for value in (names.get("app"), *names.values())
        if isinstance(value, getattr(library, framework))
    ]
    if apps:
        serve(apps[0])
    elif callable(make := names.get(factory)):
        try:
            inspect.signature(make).bind()
        except TypeError:
            print(f"{factory} makes the app, and needs arguments")
        else:
            serve(make())


if __name__ == "__main__":
    main(*sys.argv[1:])
