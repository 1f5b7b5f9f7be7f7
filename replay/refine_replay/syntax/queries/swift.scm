[(comment) (multiline_comment)] @comment
[(line_string_literal) (multi_line_string_literal) (raw_string_literal) (regex_literal)] @string
(import_declaration) @import

(function_declaration name: (simple_identifier) @name body: (_) @body) @function
(init_declaration "init" @name body: (_) @body) @function
(property_declaration name: (pattern) @name computed_value: (_) @body) @function
[(class_declaration name: (_) @name body: (_) @body) (protocol_declaration name: (_) @name body: (_) @body)] @class
(property_declaration name: (pattern) @name) @value
