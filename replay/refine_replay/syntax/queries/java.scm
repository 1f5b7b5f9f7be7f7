[(line_comment) (block_comment)] @comment
[(string_literal) (character_literal)] @string
(import_declaration) @import

[(method_declaration name: (_) @name body: (_) @body) (constructor_declaration name: (_) @name body: (_) @body)] @function
[(class_declaration name: (_) @name body: (_) @body) (interface_declaration name: (_) @name body: (_) @body)] @class
[(enum_declaration name: (_) @name body: (_) @body) (record_declaration name: (_) @name body: (_) @body)] @class
[(field_declaration (variable_declarator name: (_) @name)) (method_declaration name: (_) @name)] @value
