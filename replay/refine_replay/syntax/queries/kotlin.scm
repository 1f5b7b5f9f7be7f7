[(line_comment) (block_comment)] @comment
[(string_literal) (multiline_string_literal) (character_literal)] @string
(import (_)) @import

(function_declaration name: (_) @name (function_body) @body) @function
[(secondary_constructor "constructor" @name (block) @body) (anonymous_initializer "init" @name (block) @body)] @function
(class_declaration name: (_) @name [(class_body) (enum_class_body)] @body) @class
(object_declaration name: (_) @name (class_body) @body) @class
[(class_declaration name: (_) @name) (function_declaration name: (_) @name)] @value
(property_declaration (variable_declaration (identifier) @name)) @value
