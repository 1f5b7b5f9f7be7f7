[(comment) (documentation_comment)] @comment
(string_literal) @string
(library_import) @import

(function_declaration signature: (_ name: (_) @name) body: (_) @body) @function
(method_declaration signature: (method_signature (_ name: (identifier) @name)) body: (_) @body) @function
(method_declaration signature: (method_signature (factory_constructor_signature (identifier) @name . (formal_parameter_list))) body: (_) @body) @function
[(class_definition name: (_) @name body: (_) @body) (extension_declaration name: (_) @name body: (_) @body)] @class
[(enum_declaration name: (_) @name body: (_) @body) (mixin_declaration (identifier) @name (class_body) @body)] @class
[(static_final_declaration . (identifier) @name) (initialized_identifier . (identifier) @name)] @value
