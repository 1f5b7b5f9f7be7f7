(comment) @comment
[(string_literal) (char_literal)] @string
(preproc_include) @import

; A function that returns a pointer or a reference has its name one or two levels down.
(function_definition
  declarator: [
    (function_declarator declarator: (_) @name)
    (_ (function_declarator declarator: (_) @name))
    (pointer_declarator (pointer_declarator (function_declarator declarator: (_) @name)))]
  body: (_) @body) @function
(struct_specifier name: (_) @name body: (_) @body) @class
[(enum_specifier name: (_) @name body: (_)) (type_definition declarator: (type_identifier) @name)] @value
[(preproc_def name: (_) @name) (preproc_function_def name: (_) @name)] @value
(declaration declarator: [(init_declarator declarator: [(identifier) @name (_ declarator: (identifier) @name)]) (function_declarator declarator: (_) @name)]) @value
