[(comment) (documentation_comment)] @comment
[(string_literal) (verbatim_string_literal) (raw_string_literal) (interpolated_string_expression) (character_literal)] @string
(using_directive) @import

[(method_declaration name: (_) @name body: (_) @body) (constructor_declaration name: (_) @name body: (_) @body)] @function
(local_function_statement name: (_) @name body: (_) @body) @function
[(class_declaration name: (_) @name body: (_) @body) (struct_declaration name: (_) @name body: (_) @body)] @class
[(interface_declaration name: (_) @name body: (_) @body) (record_declaration name: (_) @name body: (_) @body)] @class
[(property_declaration name: (_) @name) (method_declaration name: (_) @name) (enum_declaration name: (_) @name)] @value
[(record_declaration name: (_) @name) (field_declaration (variable_declaration (variable_declarator name: (_) @name)))] @value
