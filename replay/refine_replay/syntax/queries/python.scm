(comment) @comment
; A docstring says nothing that the code does not.
(expression_statement . (string) @comment .)
(string) @string
[(import_statement) (import_from_statement) (future_import_statement)] @import

(function_definition name: (_) @name body: (_) @body) @function
(class_definition name: (_) @name body: (_) @body) @class
(assignment left: (identifier) @name) @value
