[(comment) (uninterpreted)] @comment
[(string) (heredoc_body) (regex) (subshell) (string_array) (symbol_array) (delimited_symbol) (character)] @string
((call method: (identifier) @_verb !receiver) @import (#any-of? @_verb "require" "require_relative"))

[(method name: (_) @name body: (_) @body) (singleton_method name: (_) @name body: (_) @body)] @function
[(method name: (_) @name "end" @end) (singleton_method name: (_) @name "end" @end)] @function
; get "/users" do ... end
(call !receiver method: (_) @name arguments: (argument_list . (string) @name) block: (do_block body: (_) @body)) @function
(call !receiver method: (_) @name arguments: (argument_list . (string) @name) block: (do_block "end" @end)) @function
[(class name: (_) @name body: (_) @body) (module name: (_) @name body: (_) @body)] @class
[(class name: (_) @name "end" @end) (module name: (_) @name "end" @end)] @class
(assignment left: (constant) @name) @value
