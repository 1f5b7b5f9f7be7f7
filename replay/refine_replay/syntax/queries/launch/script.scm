(call_expression function: (_) @app arguments: (arguments) (#match? @app "^(express|require\\(.express.\\))$"))
(call_expression function: (member_expression property: (_) @serves) (#eq? @serves "listen"))
(member_expression
  object: (member_expression) @_all
  property: (_) @setting
  (#any-of? @_all "process.env" "import.meta.env")) @read
