(comment) @comment
[(string) (encapsed_string) (heredoc) (nowdoc)] @string
(text) @prose
(namespace_use_declaration) @import

[(function_definition name: (_) @name body: (_) @body) (method_declaration name: (_) @name body: (_) @body)] @function
; Route::get('/users', function () {...})
(scoped_call_expression
  name: (_) @name
  arguments: (arguments . (argument [(string) (encapsed_string)] @name) (argument (anonymous_function body: (_) @body)))) @function
[(class_declaration name: (_) @name body: (_) @body) (trait_declaration name: (_) @name body: (_) @body)] @class
[(interface_declaration name: (_) @name body: (_) @body) (enum_declaration name: (_) @name body: (_) @body)] @class
[(const_element . (name) @name) (property_element name: (_) @name) (method_declaration name: (_) @name)] @value
