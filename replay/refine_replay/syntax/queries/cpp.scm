(raw_string_literal) @string

(class_specifier name: (_) @name body: (_) @body) @class
(field_declaration declarator: (function_declarator declarator: (_) @name)) @value
