(comment) @comment
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @string
(import_declaration) @import

(function_declaration name: (_) @name body: (_) @body) @function
(method_declaration name: (_) @name body: (_) @body) @function
[(type_spec name: (_) @name) (const_spec name: (identifier) @name) (var_spec name: (identifier) @name)] @value
