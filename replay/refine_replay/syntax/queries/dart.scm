[(comment) (documentation_comment)] @comment
(string_literal) @string
(library_import) @import

((function_signature name: (_) @name) @function . (function_body) @body)
(program [(getter_signature name: (_) @name) (setter_signature name: (_) @name)] @function . (function_body) @body)
((method_signature (_ name: (identifier) @name)) @function . (function_body) @body)
((method_signature (factory_constructor_signature (identifier) @name . (formal_parameter_list))) @function . (function_body) @body)
[(class_definition name: (_) @name body: (_) @body) (extension_declaration name: (_) @name body: (_) @body)] @class
[(enum_declaration name: (_) @name body: (_) @body) (mixin_declaration (identifier) @name (class_body) @body)] @class
[(static_final_declaration . (identifier) @name) (initialized_identifier . (identifier) @name)] @value
