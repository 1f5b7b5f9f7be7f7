(call function: [(identifier) @app (attribute attribute: (identifier) @app)] (#any-of? @app "FastAPI" "Flask"))
(call function: (attribute) @serves (#match? @serves "^(uvicorn|app|application|\\w+_app|\\w+\\(\\))\\.run$"))
(assignment right: (call function: (identifier) @makes))
(call
  function: (_) @_get
  arguments: (argument_list . (string (string_content) @setting) .)
  (#match? @_get "(getenv|environ\\.get)$")) @read
(subscript value: (_) @_all subscript: (string (string_content) @setting) (#match? @_all "environ$")) @read
