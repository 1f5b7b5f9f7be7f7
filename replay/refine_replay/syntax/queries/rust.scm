[(line_comment) (block_comment)] @comment
[(string_literal) (raw_string_literal) (char_literal)] @string
[(use_declaration) (extern_crate_declaration)] @import

(function_item name: (_) @name body: (_) @body) @function
(impl_item type: (_) @name body: (_) @body) @class
[(trait_item name: (_) @name body: (_) @body) (mod_item name: (_) @name body: (_) @body)] @class
[(struct_item name: (_) @name) (enum_item name: (_) @name) (type_item name: (_) @name)] @value
[(const_item name: (_) @name) (static_item name: (_) @name) (macro_definition name: (_) @name)] @value
