; What JavaScript and TypeScript have in common.
(comment) @comment
[(string) (template_string) (regex)] @string
(import_statement) @import

(function_declaration name: (_) @name body: (_) @body) @function
(generator_function_declaration name: (_) @name body: (_) @body) @function
(method_definition name: (_) @name body: (_) @body) @function
(class_declaration name: (_) @name body: (_) @body) @class
(variable_declarator name: (identifier) @name value: (_ body: (_) @body)) @function
; useCallback(() => {...}), memo(function () {...})
(variable_declarator
  name: (identifier) @name
  value: (call_expression function: (_) arguments: (arguments . (_ body: (statement_block) @body)))) @function
(variable_declarator name: (identifier) @name) @value
(assignment_expression left: (_) @name right: (_ body: (_) @body)) @function
(pair key: (_) @name value: (_ body: (_) @body)) @function
(export_statement "default" @name value: (_ body: (_) @body)) @function
; app.get("/users", () => {...}), button.addEventListener("click", () => {...})
(expression_statement
  (call_expression
    function: (_) @name
    arguments: (arguments . (string) @name (_ body: (statement_block) @body)))) @function
